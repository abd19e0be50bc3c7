"""Writes observations and masks of actions into arrays of bytes."""

from ctypes import Structure, c_int64, c_uint8
from typing import Annotated

from rummysim.engine import seam
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.state import Hand, Stream, bytes_at
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes

_kernel = KernelsApart("observations")
VERSION = 1  # Of the actions and observations of all games.
HIGHEST = 127
MOST_PLANES, MOST_KINDS_OF_ACTION = 19, 7


@record
class _Masks(Structure):
    masks: Annotated[list[int], c_int64 * MOST_PLANES]


@record
class _Zeros(Structure):
    bytes: Annotated[list[int], c_uint8 * 56]


@inline
def capped(number: int) -> int:
    return number if number < HIGHEST else HIGHEST


@inline
def observation_size(hand: Hand) -> int:
    return 52 * seam.plane_count(hand) + seam.number_count(hand)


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
    planes, first_number = _Masks().masks, address + 52 * seam.plane_count(hand)
    seam.fill_planes(hand, planes)
    for plane in range(seam.plane_count(hand)):
        _write_plane(address + 52 * plane, planes[plane])
    copy_bytes(first_number, address_of(_Zeros()), seam.number_count(hand))
    seam.fill_numbers(hand, bytes_at(first_number).bytes)


@inline
def write_mask(hand: Hand, legal: list[int], address: int) -> None:
    kinds = seam.action_count(hand) // 52
    for kind in range(kinds):
        _write_plane(address + 52 * kind, legal[kind])
    others = bytes_at(address + 52 * kinds).bytes
    for place in range(seam.action_count(hand) % 52):
        others[place] = legal[kinds] >> place & 1


@_kernel
def fill_observation(hand: Hand, address: int) -> int:
    write_observation(hand, address)
    return 0


@_kernel
def fill_mask(hand: Hand, address: int) -> int:
    legal = _Masks().masks
    seam.fill_legal(hand, legal)
    write_mask(hand, legal, address)
    return 0
