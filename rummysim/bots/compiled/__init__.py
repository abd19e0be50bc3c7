"""This package turns a bot into machine code, and plays it."""
