"""Tallies are the whole-number counts from which all results are worked out."""
