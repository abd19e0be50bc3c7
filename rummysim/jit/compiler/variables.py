"""This module compiles the reading, writing and capturing of variables."""

import builtins
from contextlib import suppress

from rummysim.jit.compiler import heap, rebinding
from rummysim.jit.compiler.errors import UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.scopes import Scope, Variable
from rummysim.jit.compiler.types import UNBOUND, Value


def enter_scope(frame: Frame, scope: Scope) -> None:
    for variable in scope.variables.values():
        if variable.boxed:
            cell = heap.new_object(frame, heap.new_site(frame, rebinding.Cell, key=variable))
            frame.builder.variables[frame.path, variable] = cell


def leave_scope(frame: Frame, scope: Scope) -> None:
    for variable in scope.variables.values():
        frame.builder.variables.pop((frame.path, variable), None)


def enter_function(frame: Frame, arguments: list[Value]) -> None:
    scope, count = frame.scope, len(frame.scope.parameters)
    enter_scope(frame, scope)
    for name, value in zip(scope.parameters, arguments[:count], strict=True):
        store(frame, name, value)
    for variable, value in zip(scope.captured, arguments[count:], strict=True):
        frame.builder.variables[frame.path, variable] = value


def held(frame: Frame, variable: Variable) -> Value:
    """Returns what a closure captures of a variable: the value, or the cell that holds the value."""
    if value := frame.builder.variables.get((frame.path, variable)):
        return value
    site = frame.builder.read(frame.table.site(variable))
    if variable not in frame.module.maybe_unbound:
        frame.module.maybe_unbound.add(variable)
        frame.table.touch(site)  # A join may have dropped the variable, so this function must be compiled again.
    return UNBOUND


def _outer_value(frame: Frame, name: str) -> object:
    function = frame.code.function
    if name in function.__code__.co_freevars:
        assert function.__closure__
        with suppress(ValueError):
            return function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
    elif name in function.__globals__:
        return function.__globals__[name]
    elif hasattr(builtins, name):
        return getattr(builtins, name)
    raise UnsupportedError(f"the name {name} is not defined; define or import it")


def load(frame: Frame, name: str) -> Value:
    variable, builder = frame.scope.resolve(name), frame.builder
    if not variable:
        function = frame.code.function
        is_global = frame.is_bots and name not in function.__code__.co_freevars
        changing = rebinding.load(frame, function.__globals__, name) if is_global else None
        return changing or frame.module.constants.value_of(builder, _outer_value(frame, name))
    value = held(frame, variable)
    if variable.boxed and value is not UNBOUND:
        value = heap.get_field(frame, value, "value", frame.fail)
    if UNBOUND.kind not in value.type:
        return value
    return frame.dispatch(value, lambda one: frame.fail() if one.kind == UNBOUND.kind else one)


def store(frame: Frame, name: str, value: Value) -> None:
    variable = frame.scope.resolve(name)
    if not variable:
        rebinding.store(frame, frame.code.function.__globals__, name, value)
    elif variable.boxed:
        heap.set_field(frame, held(frame, variable), "value", value)
    else:
        frame.builder.variables[frame.path, variable] = value
