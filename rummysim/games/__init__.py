"""Each folder here is one game."""
