"""Makes the weights of the champion. Run `python -m training.champion` in a checkout."""
