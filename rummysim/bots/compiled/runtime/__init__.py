"""This package holds the parts of the bot API that are written again for the compiler to read."""
