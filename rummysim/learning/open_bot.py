"""An `OpenBot` is a compiled bot whose `me` can be read and written from Python."""

from typing import Any

import numpy as np

from rummysim.bots.compiled.machine_code import Compiled, SeatMemory


class OpenBot:
    def __init__(self, compiled: Compiled) -> None:
        self._memory, models = (
            SeatMemory(compiled.first_start.size, compiled.first_start.image),
            vars(compiled.new_me()),
        )
        self.seat = compiled.seat(self._memory.address)
        self.me: dict[str, Any] = {
            name: np.ndarray(np.shape(models[name]), np.asarray(models[name]).dtype, self._memory.block, offset)
            for name, offset in compiled.offsets.items()
            if isinstance(models[name], np.ndarray | int | float)
        }
