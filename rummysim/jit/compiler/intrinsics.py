"""Intrinsics are functions whose IR the compiler writes itself: runtime and engine primitives, and a few builtins."""

import ctypes
import dataclasses
import enum
import functools
import operator
import warnings
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from rummysim.jit import decorators, instructions
from rummysim.jit.compiler import classes, heap, layout, members, numbers, operators, rebinding, traits
from rummysim.jit.compiler.errors import UNFORESEEN, UnsupportedError, status_of
from rummysim.jit.compiler.frames import Frame
from rummysim.jit.compiler.llvm_module import CONSTANTS
from rummysim.jit.compiler.numpy_loops import LoopPart
from rummysim.jit.compiler.runtime import output, primitives
from rummysim.jit.compiler.runtime.two_words import TwoWords
from rummysim.jit.compiler.types import (
    NOT_IMPLEMENTED,
    Constant,
    Literal,
    Pointer,
    Reference,
    Value,
    constant,
    fields_of,
    fixed_tuple,
    is_fixed_tuple,
    items_of,
    literal,
    scalar,
    struct,
)

Emitter = Callable[..., Value | None]
_EMITTERS: dict[int, Emitter] = {}
_EXACT_INSTRUCTIONS = ("sqrt", "floor", "ceil", "trunc", "rint", "fma", "copysign")
_UNKNOWN: Any = object()
_COPY_HOOKS = ("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


def _emits(function: Any, *, by_kind: bool = True) -> Callable[[Emitter], Emitter]:
    def register(emit: Emitter) -> Emitter:
        @functools.wraps(emit)
        def for_each_kind(frame: Frame, *values: Value) -> Value:
            return frame.dispatch_all(list(values), functools.partial(emit, frame))

        _EMITTERS[id(function)] = for_each_kind if by_kind else emit
        return emit

    return register


def _word(frame: Frame, value: Value) -> str:
    if value.kind.cls not in (int, bool) and not isinstance(value.kind, Pointer):
        operators.refuse(frame, "expects a whole number, not", value)
    return frame.builder.general(value).words[0]


def _python_value(value: Value) -> Any:
    """Returns the Python object for a value that is known while compiling, or else `_UNKNOWN`."""
    if value.known:
        return value.kind.value
    if is_fixed_tuple(value.kind):
        items = tuple(map(_python_value, items_of(value)))
        return _UNKNOWN if any(item is _UNKNOWN for item in items) else items
    return _UNKNOWN


def _known(value: Value, what: str = "an argument here") -> Any:
    if (found := _python_value(value)) is _UNKNOWN:
        raise UnsupportedError(f"{what} must be known before the game; write it as a constant")
    return found


@_emits(primitives.bail)
def _bail(frame: Frame, status: Value | None = None, /) -> None:
    frame.fail(_known(status) if status else UNFORESEEN)


@_emits(primitives.refuse)
def _refuse(frame: Frame, reason: Value, thing: Value | None = None, /) -> None:
    if thing and thing.kind.cls is type(None):
        frame.fail()
    raise UnsupportedError(_known(reason).format(classes.describe(thing.kind) if thing else ""))


@_emits(primitives.is_known, by_kind=False)
def _is_known(frame: Frame, value: Value, /) -> Value:
    return literal(_python_value(value) is not _UNKNOWN)


@_emits(primitives.is_fixed)
def _is_fixed(frame: Frame, value: Value, /) -> Value:
    return literal(is_fixed_tuple(value.kind))


@_emits(primitives.static)
def _static(frame: Frame, function: Value, /, *arguments: Value) -> Value:
    known = list(map(_known, arguments))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            result = function.kind.value(*known)
    except UnsupportedError:
        raise
    except Exception as error:
        frame.fail(status_of(type(error)))
    return frame.module.constants.value_of(frame.builder, result)


@_emits(primitives.convert)
def _convert(frame: Frame, value: Value, cls: Value, /) -> Value:
    value = members.decay(frame, value)
    if not numbers.is_number(value.kind):
        operators.refuse(frame, "expects a number, not", value)
    if value.known and cls.kind.value in (bool, float) and abs(value.kind.value) < 1e300:
        return literal(cls.kind.value(value.kind.value))
    return value if value.kind.cls is cls.kind.value else numbers.convert(frame, value, cls.kind.value)


@_emits(operator.index)
def _index(frame: Frame, value: Value, /) -> Value:
    value = members.decay(frame, value)
    if not numbers.is_number(value.kind) or numbers.category(value.kind.cls) == "f" or value.kind.cls is np.bool_:
        operators.refuse(frame, "expects a whole number, not", value)
    return literal(int(value.kind.value)) if value.known else numbers.convert(frame, value, int)


@_emits(primitives.c_math)
def _c_math(frame: Frame, name: Value, /, *values: Value) -> Value:
    builder, cls, function = frame.builder, values[0].kind.cls, _known(name)
    single = cls is np.float32
    exact = function in _EXACT_INSTRUCTIONS
    symbol = f"llvm.{function}.f{32 if single else 64}" if exact else function + "f" * single
    arguments = [numbers.as_float(builder, value) for value in values]
    result = builder.intrinsic("float" if single else "double", symbol, *arguments)
    return numbers.from_float(builder, cls, result)


@_emits(primitives.bits_of)
def _bits_of(frame: Frame, value: Value, /) -> Value:
    return scalar(int, frame.builder.general(value).words[0])


@_emits(primitives.new_buffer)
def _new_buffer(frame: Frame, count: Value, dtype: Value | None = None, /) -> Value:
    site = heap.new_site(frame, primitives.Buffer, _known(dtype) if dtype else None)
    return heap.new_buffer(frame, site, _word(frame, count))


@_emits(primitives.buffer_like)
def _buffer_like(frame: Frame, buffer: Value, count: Value, /) -> Value:
    return heap.new_buffer(frame, buffer.kind.site, _word(frame, count))


@_emits(primitives.new_letters)
def _new_letters(frame: Frame, count: Value, /) -> Value:
    letters: Any = frame.table.text.types[0][0]
    return heap.new_buffer(frame, letters.site, _word(frame, count))


@_emits(primitives.advanced)
def _advanced(frame: Frame, buffer: Value, count: Value, /) -> Value:
    address = heap.item_address(frame.builder, buffer, _word(frame, count))
    return Value(buffer.type, (frame.builder.emit(f"ptrtoint ptr {address} to i64"),))


@_emits(primitives.item_classes)
def _item_classes(frame: Frame, buffer: Value, /) -> Value:
    kinds = frame.builder.read(buffer.kind.site).fields.get("item", ())
    return fixed_tuple(constant(classes.python_class(kind)) for kind in kinds)


@_emits(primitives.item_values)
def _item_values(frame: Frame, buffer: Value, /) -> Value:
    return fixed_tuple(Value((kind,)) for kind in frame.builder.read(buffer.kind.site).fields.get("item", ()))


@_emits(primitives.has_trait, by_kind=False)
def _has_trait(frame: Frame, value: Value, trait: Value, /) -> Value:
    return literal(traits.holds(frame.builder, value.type, _known(trait)))


@_emits(primitives.compared_fields)
def _compared_fields(frame: Frame, value: Value, /) -> Value:
    names = classes.compared_fields(value.kind.cls)
    return fixed_tuple(members.attribute(frame, value, name, by_bot=True) for name in names)


@_emits(primitives.special)
def _special(frame: Frame, owner: Value, name: Value, /, *arguments: Value) -> Value:
    if classes.member_of(owner.kind, _known(name)) is None:
        frame.fail()
    return members.special(frame, owner, _known(name), *arguments) or NOT_IMPLEMENTED


@_emits(primitives.has_own)
def _has_own(frame: Frame, owner: Value, name: Value, /) -> Value:
    member = classes.member_of(owner.kind, _known(name))
    # `dataclass` wraps its `__repr__` in a function of a library, which is not the bot's code either.
    return literal(classes.is_bots_code(member) and not classes.is_generated(member))


@_emits(primitives.rebuilt)
def _rebuilt(frame: Frame, original: Value, function: Value, /) -> Value:
    cls, missing = original.kind.cls, constant(classes.MISSING)
    is_object = isinstance(original.kind, Reference) and classes.is_plain(cls)
    if not (is_object or is_fixed_tuple(original.kind)) or any(
        classes.is_bots_code(classes.class_member(cls, name)) for name in _COPY_HOOKS
    ):
        raise UnsupportedError(f"a copy of {classes.describe(original.kind)} does not compile; build a new one")
    if not is_object:
        return struct(cls, {name: frame.call(function, [v], {}) for name, v in fields_of(original).items()})
    made = heap.new_object(frame, heap.new_site(frame, cls))

    def put(name: str, part: Value) -> None:
        if part.kind != missing.kind:
            heap.set_field(frame, made, name, frame.call(function, [part], {}))

    for name in list(frame.builder.read(original.kind.site).fields):
        frame.dispatch(heap.get_field(frame, original, name, lambda: missing), functools.partial(put, name))
    return made


@_emits(primitives.with_fields)
def _with_fields(frame: Frame, record: Value, changes: Value, /) -> Value:
    if record.kind.cls is tuple or not set(changes.kind.names) <= set(record.kind.names):
        frame.fail()
    return struct(record.kind.cls, fields_of(record) | fields_of(changes))


@_emits(primitives.keyword_items)
def _keyword_items(frame: Frame, keywords: Value, /) -> Value:
    return fixed_tuple(fixed_tuple([literal(name), value]) for name, value in fields_of(keywords).items())


@_emits(dataclasses.replace, by_kind=False)
def _replace(frame: Frame, original: Value, /, **changes: Value) -> Value:
    def one(value: Value) -> Value:
        if not dataclasses.is_dataclass(value.kind.cls):
            frame.fail()
        kept = [field.name for field in dataclasses.fields(value.kind.cls) if field.init and field.name not in changes]
        fields = {name: members.attribute(frame, value, name, by_bot=True) for name in kept}
        return frame.call(constant(value.kind.cls), [], fields | changes)

    return frame.dispatch(original, one)


@_emits(primitives.memo)
def _memo(frame: Frame, number: Value, make: Value, /) -> Value:
    builder, word = frame.builder, layout.MEMOS + _known(number)
    cell, stored = frame.table.site(("memo", word)), layout.read_header(builder, word)

    def first() -> Value:
        made = frame.call(make, [], {})
        frame.table.grow(cell, "table", made.type)
        layout.write_header(builder, word, made.words[0])
        return made

    def again() -> Value:
        return Value(builder.read(cell).fields["table"], (stored,))

    table = frame.choose(builder.emit(f"icmp eq i64 {stored}, 0"), first, again)
    builder.block.links.append(frame.module.anywhere)
    return table


@_emits(primitives.game_seed)
def _game_seed(frame: Frame, /) -> Value:
    return scalar(int, layout.read_header(frame.builder, layout.SEED))


@_emits(primitives.numpy_loop)
def _numpy_loop(frame: Frame, ufunc: Value, buffers: Value, sizes: Value, steps: Value, /) -> None:
    builder, function, operands = frame.builder, _known(ufunc), items_of(buffers)
    dtype = np.dtype(operands[0].kind.site.dtype)
    index = function.types.index(f"{dtype.char * function.nin}->{dtype.char}")
    parts = [LoopPart(function, table, index) for table in ("functions", "data")]
    if not parts[0].address():
        raise UnsupportedError(f"this version of NumPy does not lend its {function.__name__}; use a loop")
    targets: list[Any] = []
    for offset in map(frame.module.constants.external, parts):
        targets.append(builder.emit(f"load ptr, ptr getelementptr (i8, ptr {CONSTANTS}, i64 {offset})"))
    rows = [[operand.words[0] for operand in operands], [_word(frame, size) for size in items_of(sizes)]]
    rows.append([builder.emit(f"mul i64 {_word(frame, step)}, {dtype.itemsize}") for step in items_of(steps)])
    arguments = []
    for words in rows:
        arguments.append(name := builder.name())
        builder.blocks[0].lines.append(f"{name} = alloca [{len(words)} x i64]")
        for place, word in enumerate(words):
            builder.do(f"store i64 {word}, ptr {builder.emit(f'getelementptr i64, ptr {name}, i64 {place}')}")
    builder.do(f"call void {targets[0]}({', '.join(f'ptr {word}' for word in (*arguments, targets[1]))})")


@_emits(len)
def _len(frame: Frame, value: Value, /) -> Value:
    value = members.decay(frame, value)
    if is_fixed_tuple(value.kind):
        return literal(len(value.kind.types))
    if isinstance(value.kind, Literal) and value.kind.cls is str:
        return literal(len(value.kind.value))
    return members.special(frame, value, "__len__") or operators.refuse(frame, "knows no length of", value)


@_emits(bool, by_kind=False)
def _bool(frame: Frame, value: Value | None = None, /) -> Value:
    return operators.truth(frame, value) if value else literal(False)


@_emits(abs, by_kind=False)
def _abs(frame: Frame, value: Value, /) -> Value:
    return operators.unary(frame, "abs", value)


@_emits(type)
def _type(frame: Frame, value: Value, /) -> Value:
    cls = classes.python_class(value.kind)
    if issubclass(cls, primitives.Inline | primitives.Managed):
        raise UnsupportedError("the type of this value does not compile; use isinstance")
    return constant(cls)


@_emits(isinstance)
def _isinstance(frame: Frame, value: Value, wanted: Value, /) -> Value:
    if value.kind.cls is output.Caught and frame.is_bots:
        frame.fail()
    try:
        return literal(any(issubclass(c, _known(wanted)) for c in (classes.python_class(value.kind), value.kind.cls)))
    except TypeError:
        frame.fail()


@_emits(callable)
def _callable(frame: Frame, value: Value, /) -> Value:
    if isinstance(value.kind, Constant):
        return literal(callable(value.kind.value))
    is_function = value.kind.cls in (FunctionType, MethodType)
    return literal(is_function or classes.member_of(value.kind, "__call__") is not classes.MISSING)


def _own_attribute(frame: Frame, owner: Value, name: Value, otherwise: Value, found: Value | None) -> Value:
    """Compiles `hasattr`, or `getattr` with a default. Only a bot's own objects can be known to lack an attribute."""
    wanted = _known(name, "the name of an attribute")
    missing, thing = constant(classes.MISSING), owner.kind.value if isinstance(owner.kind, Constant) else None
    is_plain = isinstance(owner.kind, Reference) and classes.is_plain(owner.kind.cls)
    if rebinding.is_namespace(thing) and not wanted.endswith("__") and not hasattr(thing, wanted):
        stored = rebinding.load(frame, thing, wanted, missing) or missing
    elif is_plain and classes.member_of(owner.kind, wanted) is classes.MISSING and not wanted.endswith("__"):
        stored = heap.get_field(frame, owner, wanted, lambda: missing)
    else:
        value = members.attribute(frame, owner, wanted, by_bot=True)
        return found or value
    return frame.dispatch(stored, lambda one: otherwise if one.kind == missing.kind else found or one)


@_emits(getattr)
def _getattr(frame: Frame, owner: Value, name: Value, default: Value | None = None, /) -> Value:
    if default:
        return _own_attribute(frame, owner, name, default, None)
    return members.attribute(frame, owner, _known(name, "the name of an attribute"), by_bot=True)


@_emits(hasattr)
def _hasattr(frame: Frame, owner: Value, name: Value, /) -> Value:
    return _own_attribute(frame, owner, name, literal(False), literal(True))


@_emits(primitives.value_of_member)
def _value_of_member(frame: Frame, value: Value, /) -> Value:
    return members.decay(frame, value) if isinstance(getattr(value.kind, "value", None), enum.Enum) else value


def _instruction(function: Any, template: str, declaration: str = "") -> None:
    @_emits(function)
    def emit(frame: Frame, /, *values: Value) -> Value:
        if declaration:
            frame.module.declare(f"declare i64 @llvm.{declaration}")
        return scalar(int, frame.builder.emit(template.format(*(_word(frame, value) for value in values))))


_instruction(instructions.count_bits, "call i64 @llvm.ctpop.i64(i64 {})", "ctpop.i64(i64)")
_instruction(instructions.lowest_bit, "call i64 @llvm.cttz.i64(i64 {}, i1 true)", "cttz.i64(i64, i1)")
_instruction(primitives.leading_zeros, "call i64 @llvm.ctlz.i64(i64 {}, i1 false)", "ctlz.i64(i64, i1)")
_instruction(instructions.wrapping_add, "add i64 {}, {}")
_instruction(instructions.wrapping_multiply, "mul i64 {}, {}")
_instruction(instructions.unsigned_shift, "lshr i64 {}, {}")


@_emits(primitives.scratch)
def _scratch(frame: Frame, size: Value, /) -> Value:
    return scalar(int, heap.reserve(frame, _word(frame, size)))


def _wrap(cls: Any, frame: Frame, raw: Value, /) -> Value:
    if not issubclass(cls, decorators.Wrapper):
        return Value((Pointer(cls),), _plain(frame, raw).words)
    return frame.dispatch(raw, lambda one: struct(cls, {cls._slot: _plain(frame, one)}))


@_emits(primitives.number_in)
def _number_in(frame: Frame, value: Value, /) -> Value:
    return items_of(value)[0]


@_emits(instructions.is_one_word, by_kind=False)
def _is_one_word(frame: Frame, number: Value, /) -> Value:
    return literal(all(kind.cls is not TwoWords for kind in number.type))


@_emits(instructions.two_words)
def _two_words(frame: Frame, low: Value, high: Value, /) -> Value:
    return struct(TwoWords, {"_low": _plain(frame, low), "_high": _plain(frame, high)})


def _plain(frame: Frame, value: Value) -> Value:
    return value if isinstance(value.kind, Pointer) or value.kind.cls is TwoWords else scalar(int, _word(frame, value))


def _call_kernel(kernel: Any, frame: Frame, /, *values: Value) -> Value:
    symbol, arguments = decorators.kernel_symbol(kernel), []
    for value, wanted in zip(values, decorators.argument_types(decorators.KERNELS[kernel]), strict=True):
        if isinstance(wanted, type) and issubclass(wanted, ctypes.Structure) and value.kind != Pointer(wanted):
            raise UnsupportedError("something else is given in place of the view; check the arguments")
        word = _word(frame, value)
        arguments.append(f"i64 {word}" if wanted is int else f"ptr {frame.builder.address(word)}")
    frame.module.declare(f"declare i64 @{symbol}({', '.join(argument[:3] for argument in arguments)}) nounwind")
    return scalar(int, frame.builder.emit(f"call i64 @{symbol}({', '.join(arguments)})"))


def emitter_of(thing: Any) -> Emitter | None:
    if id(thing) in _EMITTERS or not getattr(thing, "__hash__", None):
        return _EMITTERS.get(id(thing))
    if thing in decorators.CONVERTERS:
        return functools.partial(_wrap, decorators.CONVERTERS[thing])
    return functools.partial(_call_kernel, thing) if thing in decorators.KERNELS else None
