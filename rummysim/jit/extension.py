"""Makes builtin functions and methods from LLVM IR, as an extension module would, through CPython's stable ABI.

Each reads its arguments as words, works out a word, and makes an object of that. Any call that is not of the usual
kind goes to the Python function that it stands for, which is where all errors come from.
"""

import ctypes
import re
import struct
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rummysim.jit import object_cache
from rummysim.jit.decorators import FAILED, current_form, kernel_symbol

_FASTCALL_WITH_KEYWORDS = 0x82

# PyObject_Vectorcall joined the stable ABI in 3.12, unchanged from 3.11.
_API = """
declare void @Py_IncRef(ptr)
declare void @Py_DecRef(ptr)
declare void @PyBuffer_Release(ptr)
declare void @PyErr_Clear()
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyEval_SaveThread()
declare i64 @PyLong_AsLongLongAndOverflow(ptr, ptr)
declare ptr @PyLong_FromLongLong(i64)
declare i32 @PyObject_GetBuffer(ptr, ptr, i32)
declare ptr @PyObject_GetIter(ptr)
declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
declare ptr @PySequence_GetItem(ptr, i64)
declare i64 @PySequence_Size(ptr)
declare ptr @PyTuple_GetItem(ptr, i64)
declare ptr @PyTuple_New(i64)
declare i32 @PyTuple_SetItem(ptr, i64, ptr)
declare ptr @PyType_GenericAlloc(ptr, i64)
"""

_HELPERS = """
define internal i1 @has_type(ptr %object, ptr %wanted) {
  %field = getelementptr i8, ptr %object, i64 8
  %type = load ptr, ptr %field
  %same = icmp eq ptr %type, %wanted
  ret i1 %same
}
; A slot that is not set gives None.
define internal ptr @read_slot(ptr %object, i64 %offset) {
  %slot = getelementptr i8, ptr %object, i64 %offset
  %held = load ptr, ptr %slot
  %unset = icmp eq ptr %held, null
  %value = select i1 %unset, ptr @py.None, ptr %held
  ret ptr %value
}
; It takes over the reference to the value.
define internal void @write_slot(ptr %object, i64 %offset, ptr %value) {
  %slot = getelementptr i8, ptr %object, i64 %offset
  %old = load ptr, ptr %slot
  store ptr %value, ptr %slot
  call void @Py_DecRef(ptr %old)
  ret void
}
; An int too large for a word gives -1, and no exception.
define internal i64 @from_int(ptr %object) {
  %overflow = alloca i32
  %usual = call i1 @has_type(ptr %object, ptr @py.int)
  br i1 %usual, label %read, label %other
read:
  %word = call i64 @PyLong_AsLongLongAndOverflow(ptr %object, ptr %overflow)
  ret i64 %word
other:
  ret i64 -1
}
; The address of a record is the first field of its Py_buffer.
define internal i64 @from_record(ptr %object, ptr %class) {
  %buffer = alloca [10 x i64]
  %usual = call i1 @has_type(ptr %object, ptr %class)
  br i1 %usual, label %ask, label %other
ask:
  %status = call i32 @PyObject_GetBuffer(ptr %object, ptr %buffer, i32 0)
  %given = icmp eq i32 %status, 0
  br i1 %given, label %read, label %refused
read:
  %address = load i64, ptr %buffer
  call void @PyBuffer_Release(ptr %buffer)
  ret i64 %address
refused:
  call void @PyErr_Clear()
  br label %other
other:
  ret i64 -1
}
define internal ptr @to_int(i64 %word, ptr %self) {
  %object = call ptr @PyLong_FromLongLong(i64 %word)
  ret ptr %object
}
define internal ptr @to_bool(i64 %word, ptr %self) {
  %false = icmp eq i64 %word, 0
  %object = select i1 %false, ptr @py.False, ptr @py.True
  call void @Py_IncRef(ptr %object)
  ret ptr %object
}
define internal ptr @call_method(ptr %bind, ptr %self, ptr %arguments, i64 %count, ptr %names) noinline {
  %owner = alloca ptr
  store ptr %self, ptr %owner
  %method = call ptr @PyObject_Vectorcall(ptr %bind, ptr %owner, i64 1, ptr null)
  %failed = icmp eq ptr %method, null
  br i1 %failed, label %raised, label %bound
bound:
  %answer = call ptr @PyObject_Vectorcall(ptr %method, ptr %arguments, i64 %count, ptr %names)
  call void @Py_DecRef(ptr %method)
  ret ptr %answer
raised:
  ret ptr null
}
"""
_BUILTINS = {"None": None, "True": True, "False": False, "int": int, "list": list, "tuple": tuple}


@dataclass(frozen=True)
class Native:
    """A kind names a function in IR. `from_<kind>` gives a word, negative if unusual; `to_<kind>` a new reference."""

    python: Callable[..., Any]  # A function that is `replaceable`, or else a method of `owner`.
    takes: Sequence[str | type]  # A kind, or a class of record, for each argument.
    gives: str
    body: str | Callable[..., int]  # A kernel, or IR that works out `%result` from `%a`, `%b` and `%c`.
    owner: type | None = None
    releases_gil: bool = False


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("code", ctypes.c_void_p), ("flags", ctypes.c_int), ("doc", ctypes.c_char_p))


def is_supported() -> bool:
    """Whether an object starts with a 64-bit reference count and then its type, and the GIL guards it."""
    usual = sys.implementation.name == "cpython" and struct.calcsize("P") == 8 and object.__basicsize__ == 16
    special = hasattr(sys, "gettotalrefcount") or sysconfig.get_config_var("Py_GIL_DISABLED")
    # For Windows on Arm, LLVM makes code that cannot reach objects at any address.
    return usual and not special and sysconfig.get_platform() != "win-arm64"


def slot_offset(cls: Any, name: str) -> int:
    """Where its objects keep that slot. It is found by trying, as the stable ABI does not say."""
    probe, value = object.__new__(cls), object()
    getattr(cls, name).__set__(probe, value)
    return 8 * list(memoryview(ctypes.string_at(id(probe), cls.__basicsize__)).cast("P")).index(id(value))


def _keep(thing: object) -> None:
    """It is held by its address alone, so it must outlast even the clearing of modules at exit."""
    ctypes.pythonapi["Py_IncRef"](ctypes.py_object(thing))


def _reading(word: str, kind: str | type, place: int) -> str:
    """IR that reads an argument into a word. Place -1 is a method's `self`."""
    given = "%self" if place < 0 else f"%{word}.object"
    reader = f"{kind}(ptr {given})" if isinstance(kind, str) else f"record(ptr {given}, ptr @py.{kind.__name__})"
    loading = f"%{word}.at = getelementptr ptr, ptr %arguments, i64 {place}\n{given} = load ptr, ptr %{word}.at"
    return f"""
  {loading if place >= 0 else ""}
  %{word} = call i64 @from_{reader}
  %{word}.usual = icmp sge i64 %{word}, 0
  br i1 %{word}.usual, label %{word}.read, label %unusual
{word}.read:"""


def _definition(number: int, native: Native) -> str:
    bound, words, body = int(native.owner is not None), "abc"[: len(native.takes)], native.body
    declaration = ""
    if not isinstance(body, str):
        call = f"i64 @{kernel_symbol(body)}({', '.join(f'i64 %{word}' for word in words)})"
        declaration, body = f"declare {call}", f"%result = call {call}"
    if native.releases_gil:
        body = f"%thread = call ptr @PyEval_SaveThread()\n{body}\ncall void @PyEval_RestoreThread(ptr %thread)"
    python = f"call_method(ptr @py.{number}, ptr %self" if bound else f"PyObject_Vectorcall(ptr @py.{number}"
    # Machine code cannot say what it raised, but Python can. A bare kernel may change things, so it runs only once.
    on_failure = "%done" if native.python is native.body else "%unusual"
    return f"""{declaration}
define ptr @native.{number}(ptr %self, ptr %arguments, i64 %count, ptr %names) {{
  %counted = icmp eq i64 %count, {len(words) - bound}
  %unnamed = icmp eq ptr %names, null
  %usual = and i1 %counted, %unnamed
  br i1 %usual, label %read, label %unusual
read:
  {"".join(map(_reading, words, native.takes, range(-bound, len(words))))}
  {body}
  %failed = icmp eq i64 %result, {FAILED}
  br i1 %failed, label {on_failure}, label %done
done:
  %made = call ptr @to_{native.gives}(i64 %result, ptr %self)
  ret ptr %made
unusual:
  %answer = call ptr @{python}, ptr %arguments, i64 %count, ptr %names)
  ret ptr %answer
}}
"""


def _builtin(number: int, native: Native) -> Any:
    name, doc = native.python.__name__.encode(), native.python.__doc__
    address = object_cache.symbol_address(f"native.{number}")
    _keep(method := _MethodDef(name, address, _FASTCALL_WITH_KEYWORDS, doc.encode() if doc else None))
    maker = ctypes.pythonapi["PyDescr_NewMethod" if native.owner else "PyCFunction_NewEx"]
    maker.restype = ctypes.py_object
    if native.owner:
        return maker(ctypes.py_object(native.owner), ctypes.byref(method))
    return maker(ctypes.byref(method), None, None)


def make_builtins(natives: Sequence[Native], kinds: str, objects: Mapping[str, object], first: int = 0) -> list[Any]:
    """Call it with the kernels loaded. `kinds` is IR, in which each of the objects is `@py.<name>`.

    The natives are numbered from `first`, and no number may come twice in a process.
    """
    import llvmlite.binding as llvm

    from rummysim.jit.assembler import assemble

    known: dict[str, object] = {**_BUILTINS, **objects}
    for number, native in enumerate(natives, first):
        known[str(number)] = native.python.__get__ if native.owner else current_form(native.python)
        known |= {kind.__name__: kind for kind in native.takes if isinstance(kind, type)}
    _keep(known)
    # The addresses differ in each process, so they are left to the linker.
    for name, thing in known.items():
        llvm.add_symbol(f"py.{name}", id(thing))
    for name in re.findall(r"@(\w+)", _API):
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    text = _API + "".join(f"@py.{name} = external global {{i64, ptr}}\n" for name in known) + _HELPERS + kinds
    text += "".join(_definition(number, native) for number, native in enumerate(natives, first))
    key = f"engine-{object_cache.digest([object_cache.toolchain_digest().encode(), text.encode()])}"
    object_cache.link(key, object_cache.cached(key, lambda: assemble(text)))
    return [_builtin(number, native) for number, native in enumerate(natives, first)]
