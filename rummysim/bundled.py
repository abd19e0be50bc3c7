"""Lets a checkout import strategies/ as `rummysim.bundled`. In a wheel, that folder itself takes this name."""

from pathlib import Path

__path__ = [str(Path(__file__).parents[1] / "strategies")]
