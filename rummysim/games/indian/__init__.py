"""This package holds the game of Indian rummy, with 13 cards."""
