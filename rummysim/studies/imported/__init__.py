"""`import` turns games that were played elsewhere into a run."""
