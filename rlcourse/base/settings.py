"""An object that is nothing but named settings, checked once and never changed."""

import copy
import difflib
import inspect
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np

from rlcourse.base.binding import name_of, parameters_of

REQUIRED = inspect.Parameter.empty


@dataclass_transform(kw_only_default=True, frozen_default=True, eq_default=False)
class Settings:
    """A subclass lists its settings as a dataclass does, with or without annotations."""

    defaults: ClassVar[dict[str, Any]] = {}
    annotated: ClassVar[dict[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        notes = inspect.get_annotations(cls)
        fields = {name: note for name, note in notes.items() if "ClassVar" not in str(note)}
        bare = [
            name
            for name, value in vars(cls).items()
            if name not in notes and not name.startswith("_")
            if name in cls.defaults or not (name in cls.annotated or _is_member(value))
        ]
        cls.annotated = cls.annotated | notes
        names = [x for x in cls.defaults if x not in fields] + [*fields, *bare]
        names.sort(key=lambda name: name == "name")
        cls.defaults = {name: getattr(cls, name, REQUIRED) for name in names}
        if "__init__" not in vars(cls):
            keyword = inspect.Parameter.KEYWORD_ONLY
            cls.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
                [inspect.Parameter(x, keyword, default=y) for x, y in cls.defaults.items()]
            )

    def __init__(self, **given: Any) -> None:
        self.given: dict[str, Any]  #: The settings that the user chose.
        given = {name: self.checked(name, value) for name, value in given.items()}
        for name, default in self.defaults.items():
            if default is REQUIRED and name not in given:
                raise TypeError(f"{type(self).__name__} needs {name}=...")
        rest = {x: self.checked(x, y) for x, y in self.defaults.items() if x not in given}
        vars(self).update(rest | given, given=given)

    def checked(self, name: str, value: Any) -> Any:
        """The value to keep for a setting."""
        if name not in self.defaults:
            close = difflib.get_close_matches(name, self.defaults, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"It has {', '.join(self.defaults)}."
            raise TypeError(f"{type(self).__name__} has no setting {name}. {hint}")
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"settings do not change: replace({name}=...) makes a changed copy")

    def __repr__(self) -> str:
        shown = [
            f"{name}={name_of(value) if inspect.isroutine(value) else f'{value!r:.40}'}"
            for name, value in self.settings.items()
            if name in self.given
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Settings) or type(other) is not type(self):
            return NotImplemented
        unnamed: dict[str, Any] = {"name": None}
        ours, theirs = self.settings | unnamed, other.settings | unnamed
        return ours.keys() == theirs.keys() and all(
            np.array_equal(ours[x], theirs[x]) for x in ours
        )

    def __hash__(self) -> int:
        return hash(type(self))

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting, chosen or not."""
        return {name: vars(self)[name] for name in self.defaults | self.given}

    def replace(self, **changes: Any) -> Self:
        """A copy with some settings changed."""
        return type(self)(**self.given | changes)

    def assuming(self, **defaults: Any) -> Self:
        """A copy in which those of these settings that were not chosen count as chosen."""
        new = {x: y for x, y in defaults.items() if x in self.defaults and x not in self.given}
        other = copy.copy(self)
        vars(other).update(new, given=self.given | new)
        return other


def _is_member(value: Any) -> bool:
    """Whether a name in a class is for a method, a property, a class or a log, and no setting."""
    if inspect.isfunction(value):
        first = next(iter(parameters_of(value).values()), None)
        return first is not None and (first.name == "self" or first.kind is first.VAR_POSITIONAL)
    is_log = isinstance(value, list | dict | set) and not value
    return is_log or inspect.isclass(value) or hasattr(value, "__get__")
