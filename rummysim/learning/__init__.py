"""Learns the weights of a judge by playing, and turns its ratings into chances of winning."""
