"""Write the calls that join an agent's functions and an environment's to the loop.

They depend on which values there are, and not on the numbers in them. So the cells of a sweep, and
the positions of a slider, share one `Wiring`.
"""

import functools
import inspect
from collections.abc import Collection
from typing import Any, NamedTuple

from rlcourse.base.binding import Bound, Call, Function, define, is_derived
from rlcourse.base.compiling import (
    as_python,
    copied_in,
    for_python,
    is_compiled,
    is_ours,
    may_return,
)
from rlcourse.base.jit import compile_as
from rlcourse.base.memory import Kept, View, copy, of_kind
from rlcourse.training.divergence import any_overgrown, overgrown
from rlcourse.training.loop import make_loop
from rlcourse.training.schedules import Schedule

CLOCK = "t, episode, steps"
# What the loop passes to each function, after `shared` and `run`.
AGENT = {
    "start": "",
    "begin": CLOCK,
    "act": f"{CLOCK}, s, done",
    "learn": f"{CLOCK}, s, a, r, s2, a2, done, cut",
}
WORLD = {"reset": CLOCK, "observe": "which", "accept": "a", "step": f"{CLOCK}, a", "action": "a"}
MOST_KEPT = 64  # wirings

_wirings: dict[Any, "Wiring"] = {}


class Part(NamedTuple):
    """Some functions, all that they can name, and which of those names the user chose."""

    hooks: dict[str, Any]
    values: dict[str, Any]
    settings: Collection[str]
    checked: bool  #: Whether their indices need checks.

    def stored(self, name: str) -> str:
        """The name of one of its arrays in the runs' state."""
        return "world" if name == "state" and "act" not in self.hooks else name.removeprefix("own ")


class Ways(NamedTuple):
    """What else the calls depend on."""

    debug: bool  #: Nothing is compiled.
    continuous: bool  #: The observations are vectors.
    cuts: bool  #: `step` also says whether its own time limit has come.


def wired(parts: list[Part], kept: dict[str, Any], ways: Ways) -> "Wiring":
    """The wiring of these parts, which keep these arrays."""
    key = ways, *[(_outlines(x.hooks), _outlines(x.values), *x.settings, x.checked) for x in parts]
    try:
        found = _wirings.get(key)
    except TypeError:
        return Wiring(parts, kept, ways)
    if found is None:
        if len(_wirings) >= MOST_KEPT:
            _wirings.clear()
        found = _wirings[key] = Wiring(parts, kept, ways)
    return found


def _outlines(values: dict[str, Any]) -> tuple[Any, ...]:
    return *values, *map(_outline, values.values())


def _outline(value: Any) -> Any:
    """All that a wiring reads of a value. It has no hash if that could change or hold much."""
    kind = type(value)
    if kind is Kept:
        return value.kind, value.history, value.watched
    if kind is Bound:
        return _outline(value.function), *value.names.items(), *value.reused
    if callable(value):
        return (
            (value, value.__code__) if inspect.isfunction(getattr(value, "py_func", value)) else []
        )
    if kind is list and any(map(is_derived, value)):
        return (*map(_outline, value),)
    return value.clock if kind is Schedule else kind is View


class Wiring:
    """Where each value is in the loop's `shared` and `run`, and which functions read it."""

    def __init__(self, parts: list[Part], kept: dict[str, Any], ways: Ways) -> None:
        self.ways = ways
        self.shared: list[tuple[int, str]] = []  #: The part and the name of each.
        self.rows = ["diverged", "magnitude"]  #: The arrays in `run`, after the run's index.
        self.calls: dict[str, Call] = {}
        self._sources: dict[str, dict[str, str]] = {}
        self._checked = {hook: part.checked for part in parts for hook in part.hooks}
        for k, part in enumerate(parts):
            self._bind(k, part, kept)
        self.reads = {name for x in AGENT if x in self.calls for name in self.calls[x].reads}
        self.to_the_end = "done" in self.calls["act"].reads
        self.ahead = "learn" in self.calls and (
            self.to_the_end or "a2" in self.calls["learn"].reads
        )
        self.functions = [x.function for call in self.calls.values() for x in call.steps.values()]
        learned = of_kind(kept, "learned")
        #: The array that each record copies, at the end of a column.
        self.records = {kept[x].history.format(x): x for x in learned}
        self.records |= {name: name for name in of_kind(kept, "column")}
        self._cleared = [f"{self._row(name)}.fill(0)" for name in of_kind(kept, "episode")]
        self._copies = [
            f"copy({self._row('records ' + record)}[column], {self._row(name)})"
            for record, name in self.records.items()
        ] + [f"{self._row(name)}.fill(0)" for name in of_kind(kept, "column")]
        self._looks = [
            f"run[1][0] |= overgrown({self._row(name)}, run[2][0])"
            for name in learned
            if kept[name].watched and "diverged" not in self.reads
        ]

    def _bind(self, k: int, part: Part, kept: dict[str, Any]) -> None:
        """Find what the part's functions read, and give each such value a place."""
        places = {"run": "run[0]"}
        for hook, function in part.hooks.items():
            if function is None:
                continue
            local = {x: x for x in (AGENT | WORLD)[hook].split(", ") if x}
            call = self.calls[hook] = Call(function, part.values | places | local, part.settings)
            for name in (x for x in call.reads if x not in local and x not in places):
                value = part.values[name]
                if kept.get(part.stored(name), self) is value:
                    places[name] = self._row(part.stored(name))
                else:
                    clock = f"[{value.clock}]" if isinstance(value, Schedule) else ""
                    places[name] = f"shared[{len(self.shared)}]{clock}"
                    self.shared.append((k, name))
            self._sources[hook] = places | local

    def _row(self, name: str) -> str:
        self.rows += [] if name in self.rows else [name]
        return f"run[{self.rows.index(name) + 1}]"

    def function(self, hook: str, whole: bool = False) -> Function:
        """One of the loop's functions; `whole` if it is for a loop that will be compiled."""
        lines, scope = [*self._cleared] if hook == "begin" else [], {}
        signature = f"shared, run, {(AGENT | WORLD)[hook]}"
        if hook not in self.calls:
            return define(hook, signature, lines)
        call, checked = self.calls[hook], self._checked[hook]
        for i, (target, step) in enumerate(call.steps.items()):
            inner = not target.startswith("result") or hook in ("observe", "accept", "action")
            function = step.function
            scope[f"f{i}"] = copied_in(function) if whole else self._run(function, inner, checked)
        steps = () if whole else call.steps.items()
        plain = [x for x, y in steps if self.ways.debug or not is_compiled(y.function)]
        lines += call.source(self._sources[hook], plain)
        result, is_view = f"v{len(scope) - 1}", hook == "observe" and self.ways.continuous
        if is_view and not whole:
            result += ".copy()"
        if hook == "step" and not self.ways.cuts:
            result = f"outcome({result})"
            scope["outcome"] = _checked_outcome if checked and not whole else _outcome
        if hook == "reset" and checked:
            lines, scope["nothing"] = [*lines, f"nothing({result})"], _nothing
        lines += [] if hook in ("learn", "reset", "begin") else [f"return {result}"]
        # Reference counts cost time, so they are kept only where an array may have to be freed.
        theirs = [x.function for x in call.steps.values() if not is_ours(x.function)]
        if hook in ("act", "step"):  # which return numbers
            theirs = [x for x in theirs if x is not call.steps["result 0"].function]
        allocates = whole and (is_view or any(map(may_return, theirs)))
        options = {"_nrt": allocates} | ({"boundscheck": True} if checked else {})
        return compile_as(**options)(define(hook, signature, lines, **scope))

    def _run(self, function: Function, inner: bool, checked: bool) -> Function:
        """What a loop in Python calls for a function. Our small ones are quicker as they are."""
        if self.ways.debug:
            return as_python(function)
        if not is_compiled(function) or (inner and is_ours(function)):
            return function
        return for_python(function, **{"boundscheck": True} if checked else {})

    def loop(self, whole: bool, **replaced: Function) -> Function:
        """The loop, as plain Python."""
        hooks = ("begin", "reset", "observe", "act", "accept", "step", "learn")
        copier, judge = (copy, any_overgrown) if whole else (_copy_in_python, overgrown)
        return make_loop(
            **{hook: self.function(hook, whole) for hook in hooks} | replaced,
            keep=define("keep", "run, column", self._copies, copy=copier),
            watch=define("watch", "run", self._looks, overgrown=judge),
            label=define("label", "s", ["return 0" if self.ways.continuous else "return s"]),
            ahead=self.ahead,
            to_the_end=self.to_the_end,
        )

    @functools.cached_property
    def whole(self) -> Function:
        """The loop to compile."""
        return self.loop(whole=True)


def _outcome(given: Any) -> tuple[float, bool, bool]:
    r, done = given
    if isinstance(done, float) | (done < 0) | (done > 1):
        raise TypeError("step must return the reward first, and then True or False")
    return float(1.0 * r), bool(done), False  # Numba has no float(True)


def _checked_outcome(given: Any) -> tuple[float, bool, bool]:
    if not (isinstance(given, tuple) and len(given) == 2):
        wanted = "the reward and whether the new state is terminal"
        raise TypeError(f"step must return {wanted}, not {given!r:.60}")
    return _outcome(given)


def _nothing(returned: Any) -> None:
    if returned is not None:
        raise TypeError("reset must return nothing, and fill the state, as in state[0] = 0")


def _copy_in_python(record: Any, values: Any) -> None:
    record[:] = values.ravel()[: len(record)]
