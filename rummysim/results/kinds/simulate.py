"""The results of one line-up. It has no settings, and needs nothing beyond `Run`."""

from rummysim.results.run import Run

RESULTS = Run
