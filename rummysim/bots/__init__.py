"""This package names, loads, compiles and drives strategies."""
