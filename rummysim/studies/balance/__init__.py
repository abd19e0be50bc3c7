"""`balance` says what a set of rules is like as a game, from games between bundled bots."""
