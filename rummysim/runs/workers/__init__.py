"""This package plays batches of games: in worker processes, in this process, or on a dask cluster."""
