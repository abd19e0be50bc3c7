"""This module writes a learner's observation and action mask into arrays of bytes."""

from ctypes import Structure, c_int64, c_uint8
from typing import Annotated

from rummysim.engine import seam
from rummysim.engine.kernels import KernelsApart
from rummysim.engine.masks import SUIT
from rummysim.engine.state import Hand, bytes_at
from rummysim.jit.decorators import inline, record
from rummysim.jit.instructions import address_of, copy_bytes, spread_bits

_kernel = KernelsApart("observations")
VERSION = 1  # The version of all games' actions and observations.
HIGHEST = 127
MOST_PLANES, MOST_KINDS_OF_ACTION = 32, 7


@record
class _Masks(Structure):
    masks: Annotated[list[int], c_int64 * MOST_PLANES]


@record
class _Zeros(Structure):
    bytes: Annotated[list[int], c_uint8 * 96]


@inline
def capped(number: int) -> int:
    return min(max(number, 0), HIGHEST)


@inline
def observation_size(hand: Hand) -> int:
    return 52 * seam.plane_count(hand) + seam.number_count(hand)


@inline
def _write_plane(address: int, cards: int) -> None:
    pairs = cards & SUIT * 0x1_0000_0001 | cards >> 3 & (SUIT << 13) * 0x1_0000_0001
    packed = pairs & 0x3FF_FFFF | pairs >> 32 << 26
    spread_bits(address, packed)
    spread_bits(address + 20, packed >> 20)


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
