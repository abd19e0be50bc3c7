"""Scopes say which variable each name means. Python's `symtable` decides; this module adds how closures capture."""

import ast
import functools
import symtable
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rummysim.jit.compiler.errors import UnsupportedError

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_SCOPES = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp, *COMPREHENSIONS)
_MARK = "_rummysim_scope_"
# Each of these builtins has finished with the functions and generators among its arguments when it returns.
EAGER_BUILTINS = frozenset({"all", "any", "list", "max", "min", "next", "set", "sorted", "sum", "tuple"})


@dataclass(eq=False)
class Variable:
    name: str
    scope: "Scope"
    bindings: list[tuple[int, int] | None] = field(default_factory=list)  # Each one's end, or None if it may repeat.
    boxed: bool = False  # Whether it may change after a closure has captured it, and so lives in a heap cell.


@dataclass(eq=False)
class Scope:
    node: Any
    parent: "Scope | None"
    variables: dict[str, Variable]
    globals: frozenset[str]
    children: dict[ast.AST, "Scope"] = field(default_factory=dict)
    captured: list[Variable] = field(default_factory=list)
    is_generator: bool = False
    short_lived: bool = False  # Whether the scope is an argument of an eager builtin.

    def resolve(self, name: str) -> Variable | None:
        if name in self.variables or name in self.globals or not self.parent:
            return self.variables.get(name)
        return self.parent.resolve(name)

    @functools.cached_property
    def parameters(self) -> list[str]:
        if isinstance(self.node, ast.GeneratorExp):
            return [".0"]
        given = self.node.args
        return [a.arg for a in (*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg) if a]


class _Marker(ast.NodeTransformer):
    """A `_Marker` gives each scope a unique name. Comprehensions become generators, which no Python version inlines."""

    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        if node not in self._numbers:
            return node
        mark = f"{_MARK}{self._numbers[node]}"
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            node.args.kwonlyargs.append(ast.arg(mark))
            node.args.kw_defaults.append(None)
            return node
        element = ast.Tuple([node.key, node.value], ast.Load()) if isinstance(node, ast.DictComp) else node.elt
        last = ast.comprehension(ast.Name(mark, ast.Store()), ast.Tuple([], ast.Load()), [], 0)
        return ast.GeneratorExp(element, [*node.generators, last])


def _tables(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _tables(child)


def _symbol_tables(root: ast.AST) -> dict[ast.AST, symtable.SymbolTable]:
    twin = ast.parse(ast.unparse(root)).body[0]
    originals, copies = ([node for node in ast.walk(tree) if isinstance(node, _SCOPES)] for tree in (root, twin))
    marked = _Marker({node: number for number, node in enumerate(copies)}).visit(twin)
    try:
        top = symtable.symtable(ast.unparse(marked), "", "exec")
    except SyntaxError:
        raise UnsupportedError("it changes a variable that outlives the move; keep state in Me") from None
    names = ((name, table) for table in _tables(top) for name in table.get_identifiers())
    return {originals[int(name.removeprefix(_MARK))]: table for name, table in names if name.startswith(_MARK)}


def _end(node: Any) -> tuple[int, int]:
    return node.end_lineno, node.end_col_offset


class _Survey:
    def __init__(self, root: ast.AST) -> None:
        self._tables = _symbol_tables(root)
        self.captures: list[tuple[Variable, Scope]] = []  # Each variable, with the outermost closure that takes it.

    def enter(self, node: Any, parent: Scope | None) -> Scope:
        symbols = self._tables[node].get_symbols()
        scope = Scope(node, parent, {}, frozenset(s.get_name() for s in symbols if s.is_global()))
        scope.variables = {s.get_name(): Variable(s.get_name(), scope) for s in symbols if s.is_local()}
        if parent:
            parent.children[node] = scope
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            for name in scope.parameters:
                scope.variables[name].bindings.append((0, 0))
            for part in node.body if isinstance(node.body, list) else [node.body]:
                self._walk(part, scope, _end(part))
            return scope
        scope.is_generator = isinstance(node, ast.GeneratorExp)
        scope.variables.setdefault(".0", Variable(".0", scope))  # The first iterable.
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        for part in (first.target, *first.ifs, *others, *results):
            self._walk(part, scope, None)
        return scope

    def _use(self, name: str, scope: Scope, *, binds: bool, at: tuple[int, int] | None = None) -> None:
        if not (variable := scope.resolve(name)):
            return
        closure, inner = None, scope
        while inner is not variable.scope and inner.parent:
            if not isinstance(inner.node, COMPREHENSIONS):
                closure = inner
                if variable not in inner.captured:
                    inner.captured.append(variable)
            inner = inner.parent
        if closure:
            self.captures.append((variable, closure))
        if binds:
            variable.bindings.append(at if scope is variable.scope else None)
            variable.boxed |= bool(closure)

    def _walk(self, node: Any, scope: Scope, end: tuple[int, int] | None) -> None:
        """Records the names and scopes under a node. `end` is where its statement ends, or None within a loop."""
        if isinstance(node, ast.For | ast.While):
            end = None
        elif end and isinstance(node, ast.stmt):
            end = _end(node)
        children: Any = ast.iter_child_nodes(node)
        if isinstance(node, ast.Name):
            self._use(node.id, scope, binds=not isinstance(node.ctx, ast.Load), at=end)
        elif isinstance(node, ast.FunctionDef | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            self._use(node.name, scope, binds=True, at=end)
        elif isinstance(node, ast.alias):
            self._use((node.asname or node.name).partition(".")[0], scope, binds=True, at=end)
        elif isinstance(node, ast.Yield | ast.YieldFrom):
            scope.is_generator = True
        elif isinstance(node, ast.ClassDef | ast.AsyncFunctionDef):
            return
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            children = filter(None, (*getattr(node, "decorator_list", ()), *node.args.defaults, *node.args.kw_defaults))
        elif isinstance(node, (ast.GeneratorExp, *COMPREHENSIONS)):
            children = [node.generators[0].iter]
        if isinstance(node, _SCOPES):
            self.enter(node, scope)
        for child in children:
            self._walk(child, scope, end)
        if isinstance(node, ast.Call):
            self._mark_short_lived(node, scope)

    @staticmethod
    def _mark_short_lived(call: ast.Call, scope: Scope) -> None:
        name = getattr(call.func, "id", "")
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        if name not in EAGER_BUILTINS or scope.resolve(name):
            return
        # A closure among the items may escape, and `:=` may change a variable while the call runs.
        for argument in arguments:
            if argument in scope.children and not any(isinstance(n, ast.NamedExpr) for n in ast.walk(call)):
                inner = scope.children[argument]
                consumed = argument in call.args[:1] and inner.is_generator
                is_key = any(k.arg == "key" and k.value is argument for k in call.keywords)
                inner.short_lived = is_key or (consumed and _lets_nothing_escape(inner))


def _lets_nothing_escape(scope: Scope) -> bool:
    return all(
        child.short_lived or (isinstance(child.node, COMPREHENSIONS) and _lets_nothing_escape(child))
        for child in scope.children.values()
    )


@functools.lru_cache(maxsize=2048)
def scope_of(definition: ast.AST, builtins_are_shadowed: bool) -> Scope:
    """Returns the scope of an outermost function. The compiler takes names from outside that scope as constants."""
    survey = _Survey(definition)
    scope = survey.enter(definition, None)
    for variable, closure in survey.captures:
        start = closure.node.lineno, closure.node.col_offset
        settled = all(end and end <= start for end in variable.bindings) and len(variable.bindings) == 1
        variable.boxed |= not settled and (builtins_are_shadowed or not closure.short_lived)
    return scope
