"""Turns plain Python into machine code, caches it and loads it. Knows no rummy."""
