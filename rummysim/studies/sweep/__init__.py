"""`sweep` plays a line-up at each value of some settings."""
