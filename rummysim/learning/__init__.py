"""The `learning` package trains a judge, the champion's networks, and turns its ratings into chances of winning."""
