"""What strategies may do in one command. Only the person who gives the command decides that."""

import dataclasses
import logging
from dataclasses import dataclass

from rummysim.errors import InputError
from rummysim.sandbox import linux

log = logging.getLogger("rummysim")
USUAL_MEMORY = 2 * 2**30
CANNOT_CONFINE = "cannot confine strategies (that takes Linux 5.13 or later, with Landlock)"


@dataclass(frozen=True)
class Rights:
    trusted: bool = False  # They are not confined.
    allowed: tuple[str, ...] = ()  # Real paths that they may read besides their own files.
    memory: int = USUAL_MEMORY

    def on_this_system(self, foreign: str = "") -> "Rights":
        """Those with which a user's strategy runs here. `foreign` names it if it is someone else's."""
        if self.trusted or linux.landlock_version():
            return self
        if foreign:
            raise InputError(
                f"This system {CANNOT_CONFINE}, and {foreign} would run with your rights. If you trust it, add --trust."
            )
        log.warning("This system %s, so yours run with your rights.", CANNOT_CONFINE)
        return dataclasses.replace(self, trusted=True)
