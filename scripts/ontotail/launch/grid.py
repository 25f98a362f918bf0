"""A grid search's trials, and the rounds in which successive halving trains them.

Successive halving trains every trial for a few epochs, keeps the best third, trains those on to
three times as many, and so on. The full grid is one round, in which every trial trains to its end.
"""

import math
from itertools import product
from typing import Any, NamedTuple

from ontotail.launch.jobs import Config, network_settings

_FACTOR = 3  # each round has this many times fewer trials than the last, and more epochs
_FEWEST_EPOCHS = 10  # sooner than this, the settings that end best can still be among the worst
_FEWEST_FINALISTS = 2


class Round(NamedTuple):
    trials: int
    epochs: int  # at most, since a trial still stops when its validation loss does not improve


def trials(config: Config, model: str) -> dict[str, dict[str, Any]]:
    """The grid's combinations for a network, named by value, so that a wider grid keeps them."""
    grid = config["grid"]
    axes = {name: grid[name] for name in network_settings(config, model) if name in grid}
    combinations = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
    # With no hidden layer, `hidden` has no effect, so only its first value is tried.
    distinct = (c for c in combinations if c.get("layers", 1) or c["hidden"] == axes["hidden"][0])
    return {"_".join(f"{name[0]}{value}" for name, value in c.items()): c for c in distinct}


def rounds(config: Config, model: str) -> list[Round]:
    count, epochs = len(trials(config, model)), config["train"]["max_epochs"]
    return [Round(count, epochs)] if config["grid"]["method"] == "full" else halving(count, epochs)


def halving(count: int, epochs: int) -> list[Round]:
    """The first round has all `count` trials, and the last has all the `epochs`."""
    cuts = 0
    while _FACTOR ** (cuts + 1) <= min(count / _FEWEST_FINALISTS, epochs / _FEWEST_EPOCHS):
        cuts += 1
    return [
        Round(math.ceil(count / _FACTOR**done), math.ceil(epochs / _FACTOR ** (cuts - done)))
        for done in range(cuts + 1)
    ]
