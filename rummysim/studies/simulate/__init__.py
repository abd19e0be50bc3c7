"""`simulate` plays one line-up."""
