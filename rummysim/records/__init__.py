"""Single games: stepping through one, and reading, writing and verifying its record."""
