"""This module lets a checkout import strategies/ as `rummysim.bundled`. In a wheel, that folder takes the name."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1] / "strategies")]
