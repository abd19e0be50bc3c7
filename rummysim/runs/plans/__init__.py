"""This package describes what a run plays, as plain data."""
