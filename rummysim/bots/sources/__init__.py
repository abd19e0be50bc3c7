"""This package finds a strategy's own files and copies them. It runs none of them."""
