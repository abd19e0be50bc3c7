"""The studies behind the commands, and their results."""
