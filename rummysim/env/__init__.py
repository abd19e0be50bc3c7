"""This package holds environments for reinforcement learning. They need `rummysim[env]`: see docs/environments.md."""

try:
    import gymnasium  # noqa: F401
    import pettingzoo  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f'rummysim.env needs {error.name}. Install the extra: pip install "rummysim[env]"', name=error.name
    ) from None

from rummysim.env.aec import aec_env
from rummysim.env.spaces import ACTIONS, OBSERVATION, VERSION
from rummysim.env.vector import vector_env

__all__ = ["ACTIONS", "OBSERVATION", "VERSION", "aec_env", "vector_env"]
