"""This package shows a hand to a bot that runs as Python."""
