"""The command of each kind of run."""
