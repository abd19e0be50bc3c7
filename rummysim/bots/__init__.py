"""Naming, loading, compiling and driving strategies."""
