"""`compare` plays until a sequential test decides."""
