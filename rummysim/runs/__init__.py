"""This package plans games, plays them on workers, stores them and reads the results. It knows no kind of run."""
