"""Between an environment's units and those of an agent with one continuous action."""

import math
from typing import Any

import numpy as np

from rlcourse.base.arguments import number
from rlcourse.base.binding import lent, renamed
from rlcourse.base.compiling import compiled
from rlcourse.base.elementary import clip
from rlcourse.base.memory import Floats, scratch
from rlcourse.envs.adapters import Cart
from rlcourse.envs.interface import Environment
from rlcourse.training.algorithm import Algorithm


class Scaled(Algorithm):
    """An agent with a setting `scale`, of positive numbers, by which it divides its inputs."""

    fixed = ("scale",)

    def checked(self, name: str, value: Any) -> Any:
        value = super().checked(name, value)
        if name != "scale" or value is None:
            return value
        return tuple(number("scale", x, 0, above=True) for x in np.ravel(value))


def action_span(world: Environment, agent: Algorithm) -> tuple[float, float]:
    """The middle of the range of actions, and how far it reaches to each side."""
    low, high = world.action_range
    if not math.isfinite(high - low):
        raise TypeError(f"{type(agent).__name__} needs one continuous action with bounds")
    return (high + low) / 2, (high - low) / 2


def scaled_inputs(world: Environment, agent: Any, limit: float = math.inf) -> dict[str, Any]:
    """For an agent's `memory`: `x` and `x2` are S and S′ over the `scale`, within ±`limit`."""
    spaces = dict.fromkeys(("x space", "x2 space"), scratch(world.inputs))
    return spaces | {
        "span": action_span(world, agent),
        "scale": _input_scale(world, agent),
        "limit": limit,
        "x": lent(renamed(_scaled, out="x space")),
        "x2": lent(renamed(_scaled, s="s2", out="x2 space")),
    }


@compiled
def _scaled(s: Floats, scale: Floats, limit: float, out: Floats) -> Floats:
    for i in range(len(s)):
        out[i] = clip(s[i] / scale[i], -limit, limit)
    return out


def _input_scale(world: Environment, agent: Any) -> Floats:
    """What the state is divided by before the agent sees it."""
    usual = world.cart.working_range if isinstance(world, Cart) else abs(np.array(world.box)).max(0)
    if agent.scale is None:
        if not ((usual > 0) & (usual < 1e30)).all():
            raise ValueError(
                f"this environment does not bound its observations, so give {type(agent).__name__} "
                f"scale=(...): the usual size of each of the {len(usual)}"
            )
        return usual
    if len(agent.scale) != len(usual):
        raise ValueError(
            f"scale must have one number for each of the {len(usual)} state variables, "
            f"not {len(agent.scale)}. In a sweep, give it as a tuple: a list is swept."
        )
    return np.array(agent.scale)
