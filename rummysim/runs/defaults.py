"""The command line and the Python API share these defaults."""

GAMES = 10_000
TOTAL_GAMES = 240_000
MAX_GAMES = 1_000_000
TUNING_GAMES = 1_000_000
TRAINING_GAMES = 250_000
REPLAYS = 6
OPPONENT = "greedy"
ELO0, ELO1 = 0.0, 5.0
ERROR_RATE = 0.05
MOVE_TIMEOUT, LOAD_TIMEOUT = 10.0, 30.0
TWIN_GAMES = 300  # Entrants are twins if their moves agree in so many games, or in fewer long ones.
VERIFIED_GAMES = 36  # Machine code is compared with Python in so many games before its first use, if time allows.
SHIPPED_MOVES = 5000  # How many moves of a shipped bot are compared with those of the original.
