"""What a run shows: its tallies turned into estimates and DataFrames."""
