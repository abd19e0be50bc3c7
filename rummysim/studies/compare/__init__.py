"""`compare` plays two strategies until a sequential test decides whether the first is better."""
