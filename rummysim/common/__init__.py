"""This package holds what all packages share: errors, limits, and the reading and writing of files and values."""
