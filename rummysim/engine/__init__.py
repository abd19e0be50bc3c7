"""The rules of the game and the loop that plays it. Compiled; no I/O."""
