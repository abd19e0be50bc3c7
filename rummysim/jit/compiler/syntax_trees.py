"""This module finds the syntax tree of a function, and checks that the tree matches the bytecode that Python runs."""

import ast
import functools
import linecache
import re
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from rummysim.jit.compiler.errors import UnsupportedError

Definition = ast.FunctionDef | ast.Lambda
_NAME_FIELDS: dict[type, str] = {ast.Name: "id", ast.Attribute: "attr", ast.arg: "arg"}
EXPORTED = object()  # This marks a stand-in's code, whose constants end with its file's text and its column.


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from code_objects(inner)


def _essence(code: CodeType) -> object:
    def plain(value: object) -> object:
        if isinstance(value, CodeType):
            return _essence(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    return code.co_firstlineno, code.co_code, code.co_names, code.co_varnames, list(map(plain, code.co_consts))


def _mangle(tree: ast.Module) -> None:
    """Mangles private names as Python does: within a class, `__name` becomes `_Class__name`."""
    waiting: list[tuple[ast.AST, str]] = [(tree, "")]
    while waiting:
        node, owner = waiting.pop()
        field = _NAME_FIELDS.get(type(node), "")
        name = getattr(node, field, "")
        if owner and name.startswith("__") and not name.endswith("__"):
            setattr(node, field, f"_{owner}{name}")
        inside = node.body if isinstance(node, ast.ClassDef) else ()
        for child in ast.iter_child_nodes(node):
            waiting.append((child, getattr(node, "name", "").lstrip("_") if child in inside else owner))


class _File:
    def __init__(self, text: str) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self._tree = ast.parse(text)
        except (SyntaxError, ValueError):
            self._tree = ast.Module([], [])
        if re.search(r"\b__\w*[^\W_]_?\b", text):
            _mangle(self._tree)

    def definitions_at(self, line: int) -> list[Definition]:
        waiting: list[ast.AST] = list(self._tree.body)
        found: list[Definition] = []
        while waiting:
            node = waiting.pop()
            first = getattr((getattr(node, "decorator_list", None) or [node])[0], "lineno", line)
            if first <= line <= (getattr(node, "end_lineno", None) or line):
                waiting += ast.iter_child_nodes(node)
                if isinstance(node, Definition) and first == line:
                    found.append(node)
        return found

    def makes(self, code: CodeType) -> bool:
        # A prompt or a notebook compiles one statement at a time, which can give other instructions.
        for bodies in ([self._tree.body], [[statement] for statement in self._tree.body]):
            for body in bodies:
                if _essence(code) in _compiled(self, tuple(body)):
                    return True
        return False


@functools.lru_cache(maxsize=256)
def _compiled(file: _File, body: tuple[ast.stmt, ...]) -> list[object]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            module = compile(ast.Module(list(body), []), "", "exec", dont_inherit=True)
    except SyntaxError:
        return []
    return [_essence(code) for code in code_objects(module)]


_parsed = functools.lru_cache(maxsize=128)(_File)


def _holds_its_instructions(node: Definition, code: CodeType) -> bool:
    body = node.body
    if isinstance(body, list):
        return getattr(node, "name", "") == code.co_name
    spans = [((a, c), (b, d)) for a, b, c, d in code.co_positions() if (c or d) and a and b and c is not None and d]
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    within = all(start <= first and last <= end for first, last in spans)
    return code.co_name == "<lambda>" and bool(spans) and within


def text_of(function: FunctionType) -> str:
    return "".join(linecache.getlines(function.__code__.co_filename, function.__globals__))


def definition_of(function: FunctionType, *, trusted: bool) -> Definition:
    code = function.__code__
    if EXPORTED in code.co_consts:  # A stand-in has no instructions to compare, but `export` has compared them.
        text, column = code.co_consts[-2:]
        nodes = [node for node in _parsed(text).definitions_at(code.co_firstlineno) if node.col_offset == column]
    else:
        file = _parsed(text_of(function))
        nodes = file.definitions_at(code.co_firstlineno)
        if len(nodes) > 1 or code.co_name != "<lambda>":
            # Of lambdas within lambdas, the innermost that holds all the instructions is the one.
            nodes = sorted((n for n in nodes if _holds_its_instructions(n, code)), key=lambda n: -n.col_offset)
        nodes = nodes if nodes and (trusted or file.makes(code)) else []
    if not nodes:
        raise UnsupportedError(f"Python did not keep the text of {function.__name__}; define it in a file")
    return nodes[0]
