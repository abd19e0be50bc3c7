"""Measurements too slow or too noisy to be tests. Run each as `python -m benchmarks.NAME` in a checkout."""
