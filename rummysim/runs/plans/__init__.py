"""What a run plays, as plain data."""
