"""The stated limits. Past one of them, rummysim refuses at once and names it."""

GAMES = 10**10
ENTRANTS = 200
SWEEP_POINTS = 10_000
TABLES = 100_000
WORKERS = 1024
TOML_MB = 1
STRATEGY_FILE_MB = 32
COPIES_MB = 256
RECORD_MB = 64
REPLY_KB = 64
LOG_MB = 1
NESTING = 16
LABEL_LENGTH = 200
