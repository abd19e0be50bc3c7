"""Defaults that the command line and Python share."""

GAMES = 10_000
TOTAL_GAMES = 240_000
MAX_GAMES = 1_000_000
TUNING_GAMES = 1_000_000
OPPONENT = "greedy"
ELO0, ELO1 = 0.0, 5.0
ERROR_RATE = 0.05
MOVE_TIMEOUT = 10.0
