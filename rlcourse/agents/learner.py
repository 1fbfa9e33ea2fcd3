"""What the agents of `linear` share: their settings, and the arrays that they keep."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rlcourse.agents.acting import act, follow, greedy
from rlcourse.agents.layout import EPSILON_GREEDY, GIVEN, NEGATIVE, SOFTMAX, Layout
from rlcourse.base.arguments import choice, number
from rlcourse.base.binding import Bound, name_of, parameters_of, renamed
from rlcourse.base.compiling import compiled
from rlcourse.base.jit import compile_as
from rlcourse.base.memory import View, copy, learned, per_episode, per_run, scratch
from rlcourse.envs.interface import Environment
from rlcourse.experiments.linear_results import LinearRuns
from rlcourse.learning.tiles import Tiles
from rlcourse.learning.vectors import TOLERANCE, Floats, Sparse, Trace, dense, fade
from rlcourse.learning.vocabulary import DERIVED, MEMORY, VOCABULARY, sparse_of
from rlcourse.training.algorithm import Algorithm, Scheduled

Rule = Callable[..., None]
REUSED = ("x", "x2", "x_bar", "q2", "pi2", "b2", "phi", "phi2", "phi_bar")


class Learner(Algorithm):
    """The settings that every linear agent has. α, ε and the temperature may be schedules.

    Args:
        alpha: The step size α. By default 0.1, divided by the largest φ·φ if `features` are given.
        gamma: The discount γ; by default the problem's, or 0.99 on Gymnasium.
        lam: The trace's λ. The trace decays by γλ.
        epsilon: The probability ε of choosing among all the offered actions at random.
        temperature: If given, explore by softmax instead.
        behaviour: If given, act by this fixed policy instead: probabilities [state, action] or
            [action], or a function from a state to them. By default the problem's, if it has one.
        features: `Tiles`; a function from a state's coordinates to a vector; an array
            [state, feature] or [state, action, feature]; or "table". Each action gets its own copy
            of a state's features. By default the problem's own features, or else a table.
        initial: The weights to start from: one number, or an array.
        trace: "accumulating" or "replacing"; for `Sarsa` and `TD`, also "true-online".
        normalise: Add φ/Σφ to the trace, as Soar does, so that α need not be divided by the number
            of active features.
        tolerance: A weight stops being eligible when its trace is no longer above this.
        name: What legends call the agent.
    """

    alpha: Scheduled = 0.1
    gamma: float | None = None
    lam: float = 0.0
    epsilon: Scheduled = 0.1
    temperature: Scheduled = None
    behaviour: Any = None
    features: Any = None
    initial: Any = None
    trace: str = "accumulating"
    normalise: bool = False
    tolerance: float = TOLERANCE

    results = LinearRuns
    key: ClassVar[str]
    traces: ClassVar[tuple[str, ...]] = ("accumulating", "replacing")
    #: The policy to learn about when neither the agent nor the problem gives one.
    usual_target: ClassVar[str] = "behaviour"

    def rule_for(self, table: bool) -> Rule:
        """The update rule, given whether the values are kept in a table."""
        raise NotImplementedError

    def check(self) -> None:
        number("tolerance", self.tolerance, 0, 1)
        choice("trace", self.trace, self.traces)
        if isinstance(target := getattr(self, "target", None), str):
            choice("target", target, ("greedy", "behaviour"))
        if self.trace == "true-online" and self.normalise:
            raise ValueError(
                "normalise does not go with the true online trace: divide alpha instead"
            )

    @property
    def label(self) -> str:
        title = f"{self.title}({self.lam:g})" if self.lam else self.title
        return self.name or title + ("" if self.trace == "accumulating" else f", {self.trace}")

    @property
    def method(self) -> str:
        return self.key if self.trace == "accumulating" else self.trace

    @property
    def state_values(self) -> bool:
        """Whether the agent estimates V(s), not Q(s, a)."""
        return False

    def bound_rule(self, rule: Rule, layout: Layout | None = None) -> Bound:
        """The rule, with the values that it asks for."""
        names = {x: x for x in VOCABULARY} | {"V": "theta", "interest": "the interest"}
        return self.plug_in(rule, names, REUSED)

    def memory(self, world: Environment) -> dict[str, Any]:
        layout = Layout(world, self)
        rule = self.bound_rule(self.rule_for(layout.tabular), layout)
        self._check_fit(rule, layout)
        shown = bool(rule.names.keys() & {"b2", "pi2", "x_bar", "phi_bar"})
        weighs = shown or "rho" in rule.names or self._recorded
        exploration = "epsilon" if self.temperature is None else "temperature"
        return {
            "begin": begin if "e" in rule.names else None,
            "act": renamed(act, exploration=exploration, pi2="pi2" if weighs else "nothing"),
            "learn": rule,
            "greedy": follow if self.state_values else greedy,
            "layout": layout,
            "shown": shown,  # whether the rule sees the policies themselves
            "kind": (self.tolerance, self.trace == "replacing", self.normalise),
            **({} if callable(self.alpha) else {"alpha": layout.alpha}),
            **_arrays(layout, rule.names),
            **_tables(layout),
            **DERIVED,
        }

    def _check_fit(self, rule: Bound, layout: Layout) -> None:
        title, named = name_of(rule.function), parameters_of(rule.function)
        for name in sorted({"Q", "W", "E"} & rule.names.keys()) if not layout.tabular else ():
            ways = ['features="table"'] * (not layout.is_table) + [
                'values="action"'
            ] * self.state_values
            other = "" if layout.world.continuous else f", or give it {' and '.join(ways)}"
            raise ValueError(
                f"{title} asks for the table {name}, but on {layout.world.name} this agent has no "
                f"table of action values. Ask for theta and x{other}."
            )
        if "V" in rule.names and not (layout.is_table and layout.size == len(layout.offered)):
            raise ValueError(
                f'{title} asks for V, which needs discrete states, values="state" and a table'
            )
        kind = layout.policies.behaviour_kind
        for name, used in (("epsilon", EPSILON_GREEDY), ("temperature", SOFTMAX)):
            if self.is_changed(name) and kind != used and name not in named:
                how = "by a fixed behaviour policy" if kind == GIVEN else "by softmax"
                raise ValueError(
                    f"{self.label} acts {how} here, so leave {name} out, or make it None"
                )

    def snapshot(self, program: Any, state: dict[str, Any]) -> Any:
        return program.memory["layout"].shown(state["theta"])

    def credit(self, program: Any, state: dict[str, Any], t: int) -> tuple[Any, float]:
        layout = program.memory["layout"]
        e = Sparse(state["trace_at"], state["trace_value"], state["trace_size"])
        trace = state["z"] if state["z"].size else dense(e, layout.size)
        return layout.shown(trace), state["ratio"][t & 1]


def _arrays(layout: Layout, asked: Any) -> dict[str, Any]:
    """What each run keeps. Only what the rule asks for takes up room."""
    offered, start, (_, actions, active) = layout.offered, layout.initial, layout.table.at.shape

    def size(*names: str, length: int = layout.size) -> int:
        return length if asked.keys() & names else 0

    if "Q" in asked:  # So that Q[s2].max() cannot pick an action that is not offered.
        start = layout.world.action_values(start.reshape(offered.shape)).start.ravel()
    tables = {"Q": "theta", "W": "w", "E": "z"}
    return {
        "theta": learned(layout.size, start),
        "w": learned(size("w", "W"), watched=False),
        "z": per_episode(size("z", "E")),
        **{name: View(flat, offered.shape) for name, flat in tables.items() if name in asked},
        "memory": per_episode(size("memory", length=MEMORY)),
        **dict.fromkeys(("trace_at", "trace_slot"), per_run(size("e"), dtype=np.uint32)),
        "trace_value": per_run(size("e")),
        "trace_size": per_run(1, dtype=np.uint32),
        "ratio": per_run(2, 1.0),  # ρ of A and of A′, by whether their step is even or odd
        **dict.fromkeys(("q2", "pi2", "b2"), scratch(actions)),
        **dict.fromkeys(("x space", "x2 space", "x_bar space"), scratch(layout.size)),
        "bar at": scratch(actions * active, np.uint32),
        "bar value": scratch(actions * active),
        "bar size": scratch(1, np.uint32),
    }


def _tables(layout: Layout) -> dict[str, Any]:
    """The tables by row, and which row is a state's."""
    tables = {"behaviours": layout.policies.behaviour, "targets": layout.policies.target}
    tables["interests"] = layout.interest
    ways = (*layout.policies[:2], layout.tabular)
    found: dict[str, Any] = {"offered": layout.offered, "ways": ways, "nothing": None}
    if not layout.world.continuous:
        rows = {"row": _same, "here": _same, "there": renamed(_same, s="s2")}
        return found | tables | rows | {"table": layout.table}
    lists: Any = layout.table
    found |= layout.features.memory("seen", None) | {"here": _here, "there": _there}
    for name, x in zip(Sparse._fields, lists, strict=True):
        found[f"features_{name}"] = per_run(x.shape, x, x.dtype)
        found[f"table {name}"] = View(f"features_{name}", x.shape, writeable=False)
    found["table"] = renamed(sparse_of, at="table at", value="table value", size="table size")
    found["offsets"] = layout.offsets
    fill = _fill_places if isinstance(layout.features.given, Tiles) else _fill_values
    if not any(
        callable(getattr(layout.agent, x, None)) for x in ("behaviour", "target", "interest")
    ):
        return found | tables | {"row": fill}
    describe = Bound(layout.describe, dict(enumerate(["filled", "s", *tables])))
    own = {name: per_run(table.shape, table) for name, table in tables.items()}
    return found | own | {"filled": fill, "row": describe}


@compiled
@compile_as(boundscheck=True)  # A rule of the user's may have written anything into e.
def begin(e: Trace) -> None:
    fade(e, 0.0)


@compiled
def _same(s: int) -> int:
    return s


@compiled
def _here(t: int) -> int:
    return t & 1


@compiled
def _there(t: int) -> int:
    return 1 - (t & 1)


@compiled
def _fill_places(seen: Sparse, features_at: Any, offsets: Any, t: int) -> int:
    """Give each action its copy of an observation's tiles. Their values are always 1."""
    at = features_at[t & 1]
    for a in range(len(offsets)):
        offset = np.uint32(offsets[a])
        for k in range(len(seen.at)):
            at[a, k] = seen.at[k] + offset
    return t & 1


@compiled
def _fill_values(seen: Sparse, features_value: Floats, t: int, kind: Any) -> int:
    """The same for the features from a function, which are always all listed, in order."""
    value, normalised = features_value[t & 1], kind[2]
    for a in range(len(value)):
        copy(value[a], seen.value)
    for k in range(len(seen.value) if normalised else 0):
        if seen.value[k] < 0:
            raise ValueError(NEGATIVE)
    return t & 1
