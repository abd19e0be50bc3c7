"""This package compiles the engine's kernels. All use of Numba is here."""
