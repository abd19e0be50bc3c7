"""This package holds the game of gin rummy."""
