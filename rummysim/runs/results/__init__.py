"""This package turns a run's tallies and rows into estimates and DataFrames."""
