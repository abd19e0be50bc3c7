"""The bot compiler against Python, on random bots."""
