"""Rewrites everyday Python that Numba rejects as plain top-level functions with loops.

Generator expressions, `key=` functions and inner functions all read variables of the function around
them. Each becomes a function of its own that takes those variables as arguments. Line numbers stay.
"""

import ast
import copy
import itertools
from collections.abc import Iterator
from typing import Any

_serial = itertools.count()

_EXTREME = """
if not _found:
    _best = _item; _best_key = _key; _found = True
elif _key {sign} _best_key:
    _best = _item; _best_key = _key
"""
# Before the loop, for each `_item`, and after the loop.
_REDUCERS = {
    "sum": ("_total = 0", "_total = _total + _item", "return _total"),
    "any": ("pass", "if _item: return True", "return False"),
    "all": ("pass", "if not _item: return False", "return True"),
    "next": ("pass", "return _item", "raise StopIteration"),
    "list": ("_items = []", "_items.append(_item)", "return _items"),
    "reversed": ("_items = []", "_items.append(_item)", "return _items[::-1]"),
    "Cards": ("_cards = Cards()", "_cards = _cards | _item", "return _cards"),
    "sorted": ("_items = []; _keys = []", "_items.append(_item); _keys.append(_key)", ""),
    "max": ("_found = False", _EXTREME.format(sign=">"), "return _best"),
    "min": ("_found = False", _EXTREME.format(sign="<"), "return _best"),
}
_OPTIONS = {"max": {"key", "default"}, "min": {"key", "default"}, "sorted": {"key", "reverse"}}


def sort_by(items: list[Any], keys: list[Any], reverse: bool) -> list[Any]:
    """A stable insertion sort: lists here are as short as a hand."""
    for end in range(1, len(items)):
        item, key, place = items[end], keys[end], end
        while place and (keys[place - 1] < key if reverse else key < keys[place - 1]):
            items[place], keys[place] = items[place - 1], keys[place - 1]
            place -= 1
        items[place], keys[place] = item, key
    return items


def look_up(keys: Any, values: Any, wanted: Any) -> Any:
    for place in range(len(keys)):
        if keys[place] == wanted:
            return values[place]
    raise KeyError


def look_up_or(keys: Any, values: Any, wanted: Any, otherwise: Any = None) -> Any:
    return look_up(keys, values, wanted) if wanted in keys else otherwise


def _code(text: str, at: ast.AST, **parts: ast.expr) -> list[ast.stmt]:
    """Statements from text, placed on the line of `at`, with expressions in place of some names."""

    class Fill(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    tree = ast.parse(text)
    for node in ast.walk(tree):
        ast.copy_location(node, at)
    return Fill().visit(tree).body  # type: ignore[no-any-return]


def _expression(text: str, at: ast.AST, **parts: ast.expr) -> Any:
    return _code(text, at, **parts)[0].value  # type: ignore[attr-defined]


def _stored(node: ast.AST) -> set[str]:
    names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return names | {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}


def _own_statements(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes of a function, without those of the scopes inside it."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda | ast.GeneratorExp | ast.ListComp | ast.SetComp):
            yield from _own_statements(child)


def _locals(function: ast.FunctionDef) -> set[str]:
    nodes = _own_statements(function)
    return _stored(function.args) | {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def _free(node: ast.AST) -> set[str]:
    """The names that a node reads from outside itself."""
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, ast.GeneratorExp | ast.ListComp | ast.SetComp):
        names = _free(node.elt)
        for loop in reversed(node.generators):
            names = names.union(*map(_free, loop.ifs)) - _stored(loop.target) | _free(loop.iter)
        return names
    names = set().union(*map(_free, ast.iter_child_nodes(node)))
    if isinstance(node, ast.FunctionDef):
        return names - _locals(node)
    return names - _stored(node.args) if isinstance(node, ast.Lambda) else names


def _function(name: str, arguments: list[str], body: list[ast.stmt], at: ast.AST) -> ast.FunctionDef:
    made: Any = _code(f"def {name}({', '.join(arguments)}): pass", at)[0]
    made.body = body
    return made  # type: ignore[no-any-return]


class _Simplify(ast.NodeTransformer):
    """Brings several spellings to the few that are lifted."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return self.visit(ast.copy_location(plain, node))

    def visit_Assign(self, node: ast.Assign) -> Any:
        self.generic_visit(node)
        if isinstance(node.value, ast.Lambda) and isinstance(node.targets[0], ast.Name):
            made = _function(node.targets[0].id, [], _code("return X", node, X=node.value.body), node)
            made.args = node.value.args
            return made
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> Any:
        node.annotation = None
        return node

    def visit_keyword(self, node: ast.keyword) -> Any:
        self.generic_visit(node)
        if node.arg == "key" and not isinstance(node.value, ast.Lambda):
            node.value = _expression("lambda _each: F(_each)", node, F=node.value)
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Attribute(ast.Name(id=items), "sort"), [], keywords):
                made: Any = _code(f"{items}[:] = sorted({items})", node)[0]
                made.value.keywords = keywords
                return made
        return node

    def visit_Compare(self, node: ast.Compare) -> Any:
        last = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(last, ast.Set | ast.List):
            node.comparators[-1] = ast.copy_location(ast.Tuple(last.elts, ast.Load()), last)
        return self.generic_visit(node)


class _LiftInnerFunctions(ast.NodeTransformer):
    def __init__(self, outer: ast.FunctionDef) -> None:
        inner = {node.name: node for node in _own_statements(outer) if isinstance(node, ast.FunctionDef)}
        reads = {name: _free(node) for name, node in inner.items()}
        for _, name in itertools.product(inner, inner):
            reads[name] = reads[name].union(*(reads[other] for other in reads[name] & set(inner)))
        self._extra = {name: sorted(reads[name] & _locals(outer)) for name in inner}
        self._names = {name: f"{name}_{next(_serial)}" for name in inner}
        self._inner = inner
        self.lifted: list[ast.FunctionDef] = []

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        if self._inner.get(node.name) is not node:
            return self.generic_visit(node)
        self.generic_visit(node)
        node.args.args[:0] = [ast.copy_location(ast.arg(name), node) for name in self._extra[node.name]]
        node.name = self._names[node.name]
        self.lifted.append(node)
        return ast.copy_location(ast.Pass(), node)

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        if isinstance(node.func, ast.Name) and node.func.id in self._inner:
            node.args[:0] = [_expression(name, node) for name in self._extra[node.func.id]]
            node.func.id = self._names[node.func.id]
        return node


class _LiftLoops(ast.NodeTransformer):
    def __init__(self, outer: ast.FunctionDef, namespace: dict[str, Any], constants: dict[str, type]) -> None:
        self._locals, self._namespace, self._constants = _locals(outer), namespace, constants
        self.lifted: list[ast.FunctionDef] = []

    def _meaning(self, node: ast.expr) -> Any:
        """What a global, or an attribute of one, stands for."""
        if isinstance(node, ast.Attribute):
            return getattr(self._meaning(node.value), node.attr, None)
        return self._namespace.get(node.id) if isinstance(node, ast.Name) and node.id not in self._locals else None

    def _constant(self, value: Any, at: ast.AST) -> Any:
        name = f"_constant_{next(_serial)}"
        self._namespace[name] = value
        return _expression(name, at)

    def _through_dict(self, function: Any, table: dict[Any, Any], arguments: list[ast.expr], at: ast.AST) -> Any:
        columns = [self._constant(list(column), at) for column in (table, table.values())]
        call = ast.Call(self._constant(function, at), [*columns, *map(self.visit, arguments)], [])
        return ast.copy_location(call, at)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if isinstance(table := self._meaning(node.value), dict) and isinstance(node.ctx, ast.Load):
            return self._through_dict(look_up, table, [node.slice], node)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> Any:
        if isinstance(table := self._meaning(node.comparators[-1]), dict | set | frozenset):
            node.comparators[-1] = self._constant(list(table), node)
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> Any:
        # Numba loses the value of := unless it comes out of a branch.
        value = self.visit(node.value)
        node.value = _expression("X if YES else X", node, X=value, YES=self._constant(True, node))
        return node

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        return self._reduce("list", node, {}, node)

    def visit_SetComp(self, node: ast.SetComp) -> Any:
        return _expression("set(ITEMS)", node, ITEMS=self._reduce("list", node, {}, node))

    def visit_Call(self, node: ast.Call) -> Any:
        meaning, options = self._meaning(node.func), {str(k.arg): k.value for k in node.keywords}
        match node.func:
            case ast.Attribute(owner, "get") if isinstance(table := self._meaning(owner), dict):
                return self._through_dict(look_up_or, table, node.args, node)
        name = getattr(node.func, "id", "")
        if isinstance(meaning, type) and meaning in self._constants.values():
            if all(isinstance(argument, ast.Constant) for argument in node.args):
                return self._constant(meaning(*(ast.literal_eval(a) for a in node.args)), node)
            name = meaning.__name__
        elif meaning is not None or name in self._locals:
            name = ""
        items = list(node.args)
        if name == "next" and len(items) == 2:
            options["default"] = items.pop()
        elif name in ("max", "min") and len(items) > 1 and options:
            items = [ast.copy_location(ast.Tuple(items, ast.Load()), node)]
        elif set(options) - _OPTIONS.get(name, set()):
            name = ""
        if name == "set" and items and isinstance(items[0], ast.GeneratorExp):
            return _expression("set(ITEMS)", node, ITEMS=self._reduce("list", items[0], {}, node))
        if name in _REDUCERS and len(items) == 1:
            return self._reduce(name, items[0], options, node)
        return self.generic_visit(node)

    def _reduce(self, reducer: str, items: Any, options: dict[str, Any], at: ast.AST) -> Any:
        arguments = sorted(set().union(*map(_free, [items, *options.values()])) & self._locals)
        if not isinstance(items, ast.GeneratorExp | ast.ListComp | ast.SetComp):
            each = f"_each_{next(_serial)}"
            items = _expression(f"({each} for {each} in ITEMS)", at, ITEMS=items)
        before, step, after = _REDUCERS[reducer]
        body = _code("_item = ITEM", items.elt, ITEM=items.elt)
        if reducer in _OPTIONS:
            body += self._keying(options.get("key") or _expression("lambda item: item", at))
        body += _code(step, at)
        for loop in reversed(items.generators):
            for condition in reversed(loop.ifs):
                body = [ast.copy_location(ast.If(condition, body, []), condition)]
            body = [ast.copy_location(ast.For(loop.target, loop.iter, body, []), loop.iter)]
        if reducer == "sorted":
            after = "return SORT(_items, _keys, REVERSE)"
        elif reducer in ("max", "min", "next"):
            empty = "return DEFAULT" if "default" in options else "raise ValueError('no items')"
            after = empty if reducer == "next" else f"if not _found: {empty}\n{after}"
        parts = {"DEFAULT": options.get("default"), "REVERSE": options.get("reverse") or _expression("False", at)}
        parts |= {"SORT": self._constant(sort_by, at)} if reducer == "sorted" else {}
        parts |= {"Cards": self._constant(self._constants["Cards"], at)} if reducer == "Cards" else {}
        name = f"{reducer}_{next(_serial)}"
        whole = _code(before, at, **parts) + body + _code(after, at, **parts)
        self.lifted.append(_function(name, arguments, whole, at))
        return _expression(f"{name}({', '.join(arguments)})", at)

    @staticmethod
    def _keying(key: ast.Lambda) -> list[ast.stmt]:
        """Sets `_key` from `_item`."""
        renamed = f"_keyed_{next(_serial)}"
        body = copy.deepcopy(key.body)
        for node in ast.walk(body):
            for attribute in ("id", "arg"):
                if not isinstance(node, ast.keyword) and getattr(node, attribute, "") == key.args.args[0].arg:
                    setattr(node, attribute, renamed)
        return _code(f"{renamed} = _item; _key = BODY", key, BODY=body)


def lift(function: ast.FunctionDef, namespace: dict[str, Any], constants: dict[str, type]) -> ast.Module:
    """A module with the function first, then those lifted out of it. Adds what they need to `namespace`.

    Calls of the classes in `constants` with literal arguments are made now.
    """
    waiting, done = [_Simplify().visit(copy.deepcopy(function))], []
    while waiting:
        current = waiting.pop(0)
        inner = _LiftInnerFunctions(current)
        inner.generic_visit(current)
        loops = _LiftLoops(current, namespace, constants)
        loops.generic_visit(current)
        waiting += inner.lifted + loops.lifted
        done.append(current)
    return ast.fix_missing_locations(ast.Module(done, []))
