"""This package turns plain Python into machine code, caches it and loads it. It knows no rummy."""
