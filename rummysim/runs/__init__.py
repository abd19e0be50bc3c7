"""Plans, batches, executors, the run folder and game records."""
