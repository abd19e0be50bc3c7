"""`tournament` plays many line-ups and rates the entrants."""
