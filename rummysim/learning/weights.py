"""This module defines the networks of a judge, and the file that holds their weights."""

import io
from typing import Any
from zipfile import BadZipFile

import numpy as np

from rummysim.bundled._features import INPUTS_VERSION, KEPT, OPTION, SITUATION
from rummysim.bundled._judge import COMMIT, SHOW
from rummysim.bundled._network import NARROW, WIDE
from rummysim.learning import equity
from rummysim.learning.networks import Layers, new_layers

# Networks 0 to 2 choose moves, by kind of decision. Only the critic sees hidden cards, and only training uses it.
CRITIC, OUTLOOK, EQUITY = range(3, 6)
RATING_UNIT = 0.02  # A rating of 1 is this share of the stakes.
STYLES = 3  # The critic tells this many opponents apart.
PUBLIC_INPUTS = SITUATION + OPTION + (OPTION - KEPT) + SHOW + 1
GLIMPSE = 19  # The critic gets only this many inputs of the previous seat's cards. The first inputs say most.
_CRITIC_INPUTS = PUBLIC_INPUTS + KEPT + GLIMPSE + 2 + STYLES
_SHAPES = [
    *[(SITUATION + OPTION, WIDE, NARROW)] * 3,
    (_CRITIC_INPUTS, 96, 32),
    (PUBLIC_INPUTS, 64, 32),
    (equity.INPUTS, 32, 16),
]
_LAYERS = ("first", "second", "last")
_OTHERS = {"critic": CRITIC, "outlook": OUTLOOK, "equity": EQUITY}

Weights = list[Layers]


def new_weights(chance: np.random.Generator) -> Weights:
    return [new_layers(*shape, chance) for shape in _SHAPES]


def public_inputs(kinds: Any, situations: Any, options: Any) -> Any:
    """Returns the network inputs that use no hidden card: each situation, one of its options, and the kind."""
    commits, acts = (kinds == COMMIT)[:, None], options[:, KEPT:]
    return np.hstack(
        [situations, options[:, :KEPT], acts * commits, acts * ~commits, np.eye(SHOW + 1, dtype="f")[kinds]]
    )


def choosing_layers(weights: Weights) -> dict[str, Any]:
    """Returns the layers of the three networks that choose moves, by name and stacked as the bot holds them."""
    layers = {name: np.array([network[depth] for network in weights[:CRITIC]]) for depth, name in enumerate(_LAYERS)}
    return layers | {"last": layers["last"][:, :, 0]}


def pack_weights(weights: Weights) -> bytes:
    others: dict[str, Any] = {
        f"{n}_{layer}": weights[at][depth] for n, at in _OTHERS.items() for depth, layer in enumerate(_LAYERS)
    }
    np.savez(file := io.BytesIO(), version=INPUTS_VERSION, **choosing_layers(weights), **others)
    return file.getvalue()


def unpack_weights(content: bytes) -> Weights:
    """Returns the weights in a file. Raises ValueError if it is not a judge's, or is for another input version."""
    try:
        if not content.startswith(b"PK"):
            raise BadZipFile
        with np.load(io.BytesIO(content)) as stored:
            arrays = dict(stored)
        if arrays["version"] != INPUTS_VERSION:
            raise ValueError(f"its weights have version {arrays['version']}, so upgrade rummysim")
        weights = [[arrays["first"][n], arrays["second"][n], arrays["last"][n, :, None]] for n in range(CRITIC)]
        return weights + [[arrays[f"{name}_{layer}"] for layer in _LAYERS] for name in _OTHERS]
    except KeyError:
        raise ValueError("its weights are not those of a trained bot") from None
    except (BadZipFile, EOFError, OSError):
        raise ValueError("its file of weights is damaged. The run folder of its training has a copy") from None
