"""Each folder here is one kind of run. The modules beside them are what all kinds share.

A kind's `study.py` has its Python function and `STUDY`, and its `command.py` has `COMMAND`.
"""

import pkgutil

KINDS = tuple(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)
