"""This package turns counts into intervals, ratings and tests, with pure functions. It knows nothing of rummy."""
