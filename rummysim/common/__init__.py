"""This package holds what all others share: errors, limits, and the reading and writing of files and values."""
