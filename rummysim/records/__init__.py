"""This package steps through single games, and reads, writes and verifies their records."""
