"""This package lays cards in Basic Rummy with jokers or two decks. Only those who play so wait for its compile."""
