"""The results and settings of each kind of run."""
