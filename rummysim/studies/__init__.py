"""Each subpackage of `studies` is one kind of run, and the modules beside them hold what the kinds share.

A kind's `study.py` has its Python function and `STUDY`, and its `command.py` has `COMMAND`.
"""

import pkgutil

KINDS = tuple(module.name for module in pkgutil.iter_modules(__path__) if module.ispkg)
