"""A compiled bot whose `me` can be read and written from outside."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rummysim.bots.compiler.translation import Start
from rummysim.bots.machine_code import Compiled, SeatMemory


class OpenBot:
    def __init__(self, new_me: Callable[[], Any], compiled: Compiled, start: Start) -> None:
        self._memory, models = SeatMemory(start.size, start.image), vars(new_me())
        self.seat = compiled.seat(self._memory.address)
        self.me: dict[str, Any] = {
            name: np.ndarray(np.shape(models[name]), np.asarray(models[name]).dtype, self._memory.block, offset)
            for name, offset in compiled.translation.offsets(new_me).items()
            if isinstance(models[name], np.ndarray | int | float)
        }
