"""This module compiles a function once for each set of argument types, and emits calls of it."""

import itertools
from collections.abc import Callable, Sequence
from types import GeneratorType

from rummysim.jit.compiler import layout, variables
from rummysim.jit.compiler.builder import Block, Builder, Edge, Function, phi
from rummysim.jit.compiler.code import Code, Origin
from rummysim.jit.compiler.errors import TOO_DEEP, UnreachableError, UnsupportedError
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.module import Module
from rummysim.jit.compiler.types import Type, Value, items_of, outline, pointers_in, struct, width

_MOST_NESTED = 48
# Python's own limit of 1,000 frames is never near, so a call that works compiled works there too.
_DEEPEST_RECURSION = 200
_MOST_FUNCTIONS = 20_000
_LINES_TO_INLINE = {Origin.ENGINE: 4000, Origin.RUNTIME: 250, Origin.BOT: 600}


def _row(result: Type) -> str:
    return f"[{1 + width(result)} x i64]"


def _return(builder: Builder, result: Type, exits: list[tuple[Block, Sequence[str]]]) -> None:
    """Joins the exits, each a status and any result words, in one `ret`, so that inlining removes status checks."""
    builder.block = builder.new_block()
    for block, _ in exits:
        block.lines.append(f"br label %{builder.block.label}")
    edges = [Edge(block, {}) for block, _ in exits]
    columns = itertools.zip_longest(*(words for _, words in exits), fillvalue="undef")
    row = "undef"
    for place, word in enumerate([builder.emit(phi(zip(column, edges, strict=True))) for column in columns]):
        row = builder.emit(f"insertvalue {_row(result)} {row}, i64 {word}, {place}")
    builder.do(f"ret {_row(result)} {row}")


def _note_scratch_use(function: Function, builder: Builder, blocks: list[Block]) -> bool:
    """Notes what of a function's scratch memory callers may still reach. Returns whether all of it can be released."""
    links = dict.fromkeys(site.find() for block in blocks for site in block.links)
    if links:
        outside = [builder.read(site) for site in builder.table.reachable(function.types)]
        outside.append(builder.module.anywhere)
        function.links = [site for site in outside if site in links and "lasting" not in site.flags]
    function.allocates = any(block.allocates for block in blocks)
    releases = function.allocates and not function.links and not any(pointers_in(function.result))
    function.allocates &= not releases
    return releases


def _finish(function: Function, frame: Frame, start: Block) -> None:
    builder, table = frame.builder, frame.table
    returns = [Edge(edge.block, {}, edge.value) for edge in frame.returns if not edge.block.discarded]
    value = builder.merge(returns) if returns else None
    function.result = value.type if value else ()
    if function.recursive:
        cell = table.site((function.path, "result"))
        table.grow(cell, "result", function.result)
        function.result = builder.read(cell).fields.get("result", ())
    releases = _note_scratch_use(function, builder, [block for block in builder.blocks if not block.discarded])
    exits: list[tuple[Block, Sequence[str]]] = [(b, [word]) for b, word in builder.failures if not b.discarded]
    function.fails = bool(exits) or function.recursive
    if value:
        words, last = builder.coerce(value, function.result).words, builder.block
        if releases:
            builder.block = start
            top, builder.block = layout.read_header(builder, layout.SCRATCH_TOP), last
            layout.release_scratch(builder, top)
        exits.append((builder.block, ["0", *words]))
    start.lines.append(f"br label %{builder.blocks[1].label}")
    if exits:
        _return(builder, function.result, exits)
    function.blocks = [block for block in builder.blocks if not block.discarded]


def _compile(module: Module, function: Function, builder: Builder) -> None:
    code, start = function.code, builder.block
    frame = Frame(module, builder, code, function.path)
    arguments = [Value(type_, tuple(builder.name() for _ in range(width(type_)))) for type_ in function.types]
    builder.block = builder.new_block()
    _run(frame, arguments)
    _finish(function, frame, start)
    callees = [callee for block in function.blocks for callee in block.callees]
    awaited = [one for callee in callees for one in (callee, *callee.awaits) if one.active and one is not function]
    function.awaits = list(dict.fromkeys(awaited))
    # A bot's function is shared by its callers. A runtime or engine function gives each caller sites of its own.
    function.makes_sites = builder.makes_sites and code.origin is not Origin.BOT
    lines = sum(len(block.lines) for block in function.blocks) + sum(callee.inlined_lines for callee in callees)
    # Code on plain numbers and cards shrinks most when LLVM sees it whole.
    plain = code.origin is Origin.BOT and not any(block.allocates for block in function.blocks)
    inline = (
        lines < _LINES_TO_INLINE[code.origin] * (3 if plain else 1) and not function.recursive and not function.awaits
    )
    inline &= not hasattr(code.function, "rarely_called")
    function.inlined_lines = lines * inline
    words = "".join(f", i64 {word}" for argument in arguments for word in argument.words)
    attribute = "alwaysinline" if inline else "noinline cold" if hasattr(code.function, "rarely_called") else ""
    function.header = (
        f"define internal {_row(function.result)} {function.symbol}(i64 %memory{words}) nounwind {attribute} {{"
    )


def _run(frame: Frame, arguments: list[Value]) -> None:
    def body() -> None:
        variables.enter_function(frame, arguments)
        frame.module.walker.run_body(frame)

    frame.returns += frame.builder.follow([frame.builder.leave()], body)


def _path(frame: Frame, code: Code, types: tuple[Type, ...]) -> int:
    return frame.module.path(frame.path, frame.node, code, tuple(map(outline, types)))


def specialise(module: Module, code: Code, types: tuple[Type, ...], path: int, caller: Builder | None) -> Function:
    shared, own = (code, types), (code, types, path)
    known = module.functions.get(own) or module.functions.get(shared)
    if known and known.is_current(module.table.clock):
        return known
    if len(module.stack) > _MOST_NESTED or module.function_count > _MOST_FUNCTIONS:
        raise UnsupportedError("its functions call each other with ever new types of arguments; pass the same types")
    module.function_count += 1
    # A shared function keeps its sites, whoever happens to have it compiled again.
    function = Function(f"@f{module.function_count}", code, types, known.path if known else path)
    if known and not known.makes_sites and code.origin is not Origin.BOT:
        function.path = path
    builder = Builder(module)
    function.reads = builder.reads
    module.stack.append(function)
    try:
        _compile(module, function, builder)
    except UnsupportedError:
        if caller:
            _rely_on(caller, function)
        raise
    finally:
        module.stack.pop()
        function.active = False
    if function.makes_sites:
        module.functions.pop(shared, None)
    module.functions[own if function.makes_sites or own in module.functions else shared] = function
    return function


def _rely_on(builder: Builder, function: Function) -> None:
    builder.reads.update(function.reads | builder.reads)


def _emit_call(frame: Frame, function: Function, result: Type, arguments: list[Value]) -> tuple[str, Value]:
    builder = frame.builder
    words = "".join(f", i64 {word}" for argument in arguments for word in argument.words)
    row = builder.emit(f"call {_row(result)} {function.symbol}(i64 %memory{words})")
    builder.block.callees.append(function)
    first = 0 if function.fails else 1
    parts = [builder.emit(f"extractvalue {_row(result)} {row}, {n}") for n in range(first, 1 + width(result))]
    return parts[0] if function.fails else "0", Value(result, tuple(parts[1 - first :]))


def _check(frame: Frame, status: str, value: Value) -> Value:
    if not value.type:
        frame.fail(status)
    if status != "0":
        frame.fail_if(frame.builder.emit(f"icmp ne i64 {status}, 0"), status)
    return value


def _recurse(frame: Frame, function: Function, arguments: list[Value]) -> Value:
    builder, module = frame.builder, frame.module
    for type_, argument in zip(function.types, arguments, strict=True):
        frame.table.join(type_, argument.type)
    function.recursive = module.allocates = builder.block.allocates = True
    builder.block.links.append(module.anywhere)
    result = builder.read(frame.table.site((function.path, "result"))).fields.get("result", ())
    depth = layout.read_header(builder, layout.DEPTH)
    frame.fail_if(builder.emit(f"icmp sgt i64 {depth}, {_DEEPEST_RECURSION}"), TOO_DEEP)
    layout.write_header(builder, layout.DEPTH, builder.emit(f"add i64 {depth}, 1"))
    outcome = _emit_call(frame, function, result, arguments)
    layout.write_header(builder, layout.DEPTH, depth)
    return _check(frame, *outcome)


def invoke(frame: Frame, code: Code, arguments: list[Value]) -> Value:
    """Compiles a call of `code`. `arguments` holds the parameters' values, and then the captured variables."""
    builder, module = frame.builder, frame.module
    if code.origin is not Origin.RUNTIME:
        count = len(code.scope.parameters)
        arguments = [builder.coerce(a, frame.table.widen(a.type)) for a in arguments[:count]] + arguments[count:]
    if code.scope.is_generator:
        return struct(GeneratorType, dict(enumerate(arguments)), code)
    types = tuple(argument.type for argument in arguments)
    for caller in module.stack:
        if caller.code == code:
            alike = code.origin is Origin.BOT and list(map(outline, caller.types)) == list(map(outline, types))
            if alike or caller.types == types:
                return _recurse(frame, caller, arguments)
    function = specialise(module, code, types, _path(frame, code, types), builder)
    _rely_on(builder, function)
    builder.makes_sites |= function.makes_sites
    builder.block.allocates |= function.allocates
    builder.block.links += function.links
    return _check(frame, *_emit_call(frame, function, function.result, arguments))


def inline_generator(consumer: Frame, generator: Value, body: Callable[[Value], None]) -> None:
    builder, code = consumer.builder, generator.kind.variant
    chain: list[Frame] = [consumer]
    while chain[-1].consumer:
        chain.append(chain[-1].consumer)
    if len(chain) > _MOST_NESTED or (code.origin is Origin.BOT and sum(f.code == code for f in chain) > 1):
        raise UnsupportedError("a generator that calls itself does not compile; return a list")
    frame = Frame(consumer.module, builder, code, _path(consumer, code, generator.kind.types), consumer)
    frame.on_yield = body
    _run(frame, items_of(generator))
    for edge in frame.returns:
        edge.variables = {slot: value for slot, value in edge.variables.items() if slot[0] != frame.path}
    if not frame.returns:
        raise UnreachableError
    builder.merge(Edge(edge.block, edge.variables) for edge in frame.returns)
