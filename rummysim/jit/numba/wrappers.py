"""Numba learns here to hold a `Wrapper` as the value of its one slot. Kernels can read the slot and the properties."""

import functools
from typing import Any

from numba import types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr, models, overload_attribute, register_model

from rummysim.jit.decorators import Wrapper, compiled_members
from rummysim.jit.numba.structs import POINTER, WORD, RecordType

# Without Numba's runtime nothing counts references to a `str`. An option that is not set would be the caller's.
CALLED = {"no_cfunc_wrapper": True, "_nrt": False, "forceinline": False}
INLINE = CALLED | {"forceinline": True}


def _register_property(kind: type, name: str, body: Any) -> None:
    overload_attribute(kind, name, jit_options=INLINE, strict=False)(lambda self: body)


@functools.cache
def wrapper_type(cls: type[Wrapper]) -> Any:
    kind = type(f"{cls.__name__}Type", (types.Type,), {})
    held, stored = (types.int64, WORD) if cls._holds is int else (RecordType(cls._holds), POINTER)

    @register_model(kind)
    class _Model(models.PrimitiveModel):  # type: ignore[misc]
        def __init__(self, manager: Any, numba_type: Any) -> None:
            super().__init__(manager, numba_type, stored)

    @infer_getattr
    class _Slot(AttributeTemplate):  # type: ignore[misc]
        key = kind

        def generic_resolve(self, owner: Any, name: str) -> Any:
            return held if name == cls._slot else None

    lower_getattr(kind, cls._slot)(lambda context, builder, owner, value: value)
    for name, member in compiled_members(cls).items():
        if isinstance(member, property):
            _register_property(kind, name, member.fget)
    return kind(cls.__name__)
