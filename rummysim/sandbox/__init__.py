"""This package runs other people's code in confined processes. It knows nothing of rummy."""
