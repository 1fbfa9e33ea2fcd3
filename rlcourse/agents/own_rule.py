"""An agent from a rule of the user's."""

import warnings
from typing import Any

import numpy as np

from rlcourse.agents.layout import Layout
from rlcourse.agents.learner import Rule
from rlcourse.agents.linear import Targeted
from rlcourse.base.arguments import choice
from rlcourse.base.binding import Bound, name_of, parameters_of
from rlcourse.base.content import reached, read_code
from rlcourse.base.settings import REQUIRED
from rlcourse.learning import rules


class Agent(Targeted):
    """An agent that learns by a rule of your own: `Agent(rule, alpha=0.5)`.

    The rule names the arguments that it needs, from `rlcourse.learning.vocabulary` and the
    settings, and changes the values in place. Any other keyword that it names is your own, given
    here: a number, a schedule, or an array such as `per_run(shape)`. `values` is "action" for
    Q(s, a) or "state" for V(s); `interest` is as for `GQ`.
    """

    rule: Any = None
    values: str = "action"
    interest: Any = None

    plug_ins = ("rule",)

    def __init__(self, rule: Rule, **settings: Any) -> None:
        parameters_of(rule)
        settings["rule"] = rule
        super().__init__(**settings)

    def check(self) -> None:
        """Refuse each setting that the rule would never feel."""
        super().check()
        choice("values", self.values, ("action", "state"))
        title, named = name_of(self.rule), parameters_of(self.rule)
        self.bound_rule(self.rule)
        self.refuse_unused(self.rule, ("alpha", "gamma", "lam", "interest"))

        def asks(*names: str) -> bool:
            return bool(named.keys() & names)

        # A rule that sees every next value, and not A′, finds the greedy action for itself.
        maximises = str(self.target) == "greedy" and asks("Q", "q2") and not asks("a2")
        needs = {
            "trace": (self._marks, "calls mark(e, phi)"),
            "tolerance": ("e" in named or not self.tolerance, "asks for e"),
            "target": (asks("rho", "pi2", "x_bar", "phi_bar") or maximises, "asks for pi2 or rho"),
        }
        for name, (felt, how) in needs.items():
            if self.is_changed(name) and not (felt or name in named):
                raise ValueError(f"{title} cannot be given {name}: only a rule that {how} feels it")
        own = named["epsilon"].default if "epsilon" in named else REQUIRED
        if "epsilon" not in self.given and own not in (REQUIRED, None, self.epsilon):
            raise ValueError(
                f"{title} has epsilon={own}, but the agent explores with {self.epsilon}. Give "
                f"Agent(rule, epsilon={own}), or rename it if it is a parameter of your own."
            )

    @property
    def _marks(self) -> bool:
        """Whether the rule, or a function that it calls, heeds the kind of its trace."""
        names = {x for plain in reached(self.rule) for x in read_code(plain.__code__)[2]}
        return "e" in parameters_of(self.rule) and bool(names & {"replacing", "normalised"})

    def bound_rule(self, rule: Rule, layout: Layout | None = None) -> Bound:
        """Under `normalise`, a rule that would not otherwise feel it gets α / Σφ."""
        bound = super().bound_rule(rule)
        felt = bound.names.keys() & {"interest", "normalise"}
        if not (self.normalise and layout) or felt or self._marks:
            return bound
        sums = layout.table.value[:-1].sum(axis=-1)[layout.offered]
        varies = np.ptp(sums) or (layout.world.continuous and not hasattr(self.features, "tilings"))
        if varies or "alpha" not in parameters_of(rule):
            raise ValueError(
                f"{name_of(rule)} cannot be given normalise here, unless it calls mark(e, phi) or "
                "asks for interest. Otherwise it needs alpha, and the same Σφ in every state."
            )
        return bound._replace(names={**bound.names, "alpha": "shared_alpha"})

    @property
    def label(self) -> str:
        return self.name or name_of(self.rule)

    @property
    def method(self) -> str:
        return "momentum" if self.rule is rules.sarsa_momentum else self.label

    @property
    def state_values(self) -> bool:
        return self.values == "state"

    def rule_for(self, table: bool) -> Rule:
        return self.rule

    def review(self, runs: Any) -> None:
        """A rule that returns its update, or rebinds the name, changes nothing."""
        named = parameters_of(self.rule).keys()
        should_learn = "alpha" in named and named & {"Q", "V", "theta"} and self.alpha
        was_paid = should_learn and np.nan_to_num(runs.returns).any()
        if was_paid and (runs.theta == runs.layout.initial).all():
            warnings.warn(
                f"{name_of(self.rule)} changed no value. A rule must change them in place, "
                "as Q[s, a] += ... or theta += ... do; what it returns is not used.",
                stacklevel=1,
            )
