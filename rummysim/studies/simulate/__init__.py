"""`simulate` plays one line-up of strategies for a fixed number of games."""
