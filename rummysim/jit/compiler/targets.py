"""This module compiles an assignment to a name, an attribute, an item, or several such targets."""

import ast

from rummysim.jit.compiler import loops, members, operators, variables
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.types import Value, literal


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        variables.store(frame, target.id, value)
    elif isinstance(target, ast.Attribute):
        members.set_attribute(frame, frame.evaluate(target.value), target.attr, value)
    elif isinstance(target, ast.Subscript):
        owner = frame.evaluate(target.value)
        operators.set_subscript(frame, owner, frame.evaluate(target.slice), value)
    elif isinstance(target, ast.Starred):
        assign(frame, target.value, value)
    elif isinstance(target, ast.Tuple | ast.List):
        star = next((place for place, part in enumerate(target.elts) if isinstance(part, ast.Starred)), None)
        items = loops.unpack(frame, value, len(target.elts), star)
        for place, part in enumerate(target.elts):
            assign(frame, part, operators.subscript(frame, items, literal(place)))
