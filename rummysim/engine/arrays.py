"""Writes observations and masks of actions into arrays of bytes."""

from ctypes import Structure, c_int64, c_uint8
from typing import Annotated

from rummysim.engine.actions import DRAW, fill_legal
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.observations import NUMBERS, PLANES, fill_numbers, fill_planes
from rummysim.engine.state import Hand, Stream, bytes_at
from rummysim.native.decorators import inline, record
from rummysim.native.instructions import address_of, copy_bytes

_kernel = KernelsApart("observations")
_PLANE_COUNT, _NUMBER_COUNT = len(PLANES), len(NUMBERS)


@record
class _Masks(Structure):
    masks: Annotated[list[int], c_int64 * _PLANE_COUNT]


@record
class _Zeros(Structure):
    bytes: Annotated[list[int], c_uint8 * 56]


@inline
def _write_seven(address: int, bits: int) -> None:
    """One multiplication puts each of seven bits in a byte of its own. The eighth byte is 0."""
    word = Stream()
    word.state = (bits & 0x7F) * 0x0000_0408_1020_4081 & 0x0001_0101_0101_0101
    copy_bytes(address, address_of(word), 8)


@inline
def _write_plane(address: int, cards: int) -> None:
    """It may also write the two bytes that follow."""
    if not cards:
        copy_bytes(address, address_of(_Zeros()), 52)
        return
    for suit in range(4):
        _write_seven(address + 13 * suit, cards >> 16 * suit)
        _write_seven(address + 13 * suit + 7, cards >> 16 * suit + 7)


@inline
def write_observation(hand: Hand, address: int) -> None:
    planes, first_number = _Masks().masks, address + 52 * _PLANE_COUNT
    fill_planes(hand, planes)
    for plane in range(_PLANE_COUNT):
        _write_plane(address + 52 * plane, planes[plane])
    copy_bytes(first_number, address_of(_Zeros()), _NUMBER_COUNT)
    fill_numbers(hand, bytes_at(first_number).bytes)


@inline
def write_mask(legal: list[int], address: int) -> None:
    for kind in range(DRAW):
        _write_plane(address + 52 * kind, legal[kind])
    draws = bytes_at(address + 52 * DRAW).bytes
    draws[0], draws[1] = legal[DRAW] & 1, legal[DRAW] >> 1


@_kernel
def fill_observation(hand: Hand, address: int) -> int:
    write_observation(hand, address)
    return 0


@_kernel
def fill_mask(hand: Hand, address: int) -> int:
    legal = _Masks().masks
    fill_legal(hand, legal)
    write_mask(legal, address)
    return 0
