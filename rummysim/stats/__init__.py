"""Pure functions from counts to intervals, ratings and tests. Knows no rummy."""
