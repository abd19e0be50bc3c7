"""This package holds the game of Basic Rummy."""
