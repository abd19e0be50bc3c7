"""`tune` searches for a strategy's best parameters."""
