"""Settings, declared once for Python, the forms and the command line."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Annotated, Any, get_origin

from .errors import InputError
from .wording import listing


@dataclass(frozen=True)
class Setting:
    """What a parameter means and which values it takes. Its type is that of its default.

    `tries` are the other values that tuning may try. `label` and `flag` are its names on a page and on the
    command line, where those do not follow from its own. `former` is for a setting that a release
    lacked: it gives, from the other values, the one with which that release's models behave as they did.
    """

    default: Any
    help: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    tries: tuple[Any, ...] = ()
    label: str = ""
    flag: str = ""
    former: Callable[[Mapping[str, Any]], Any] | None = None

    def check(self, name: str, value: object) -> None:
        """Refuse a value that it does not take. Names, and lists of them, are checked where they are used."""
        if self.default in (None, ()):
            return
        kind = type(self.default)
        if self.choices:
            valid, wanted = value in self.choices, f"one of {listing(self.choices, 10)}"
        elif self.bounds:
            low, high = self.bounds
            valid = isinstance(value, int | float) and type(value) in (int, kind) and low <= value <= high
            wanted = f"a {'whole ' if kind is int else ''}number from {low:,.10g} to {high:,.10g}"
        else:
            valid, wanted = type(value) is kind, "true or false" if kind is bool else "text"
        if not valid:
            raise InputError(f"The setting '{name}' must be {wanted}, not {value!r}.")


def setting[T: (bool, int, float, str)](
    default: T,
    help: str,
    bounds: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    tries: tuple[T, ...] = (),
    former: Callable[[Mapping[str, Any]], T] | None = None,
) -> T:
    """Declare a dataclass field that users may change."""
    return field(
        default=default, metadata={"setting": Setting(default, help, bounds, choices, tries, former=former)}
    )


def settings_of(declaring: Any) -> dict[str, Setting]:
    """The settings of a dataclass, or of an instance of one."""
    return {item.name: item.metadata["setting"] for item in fields(declaring) if "setting" in item.metadata}


def with_former(stored: Mapping[str, Any], declared: Mapping[str, Setting]) -> dict[str, Any]:
    """Stored values, completed for the settings that have been added since."""
    added = {
        name: each.former(stored) for name, each in declared.items() if each.former and name not in stored
    }
    return {**stored, **added}


def option(help: str, bounds: tuple[float, float] | None = None, **details: Any) -> Setting:
    """Declare a function's parameter, as in `top: Annotated[int, option("How many.", (1, 9))] = 5`."""
    return Setting(None, help, bounds, **details)


def options_of(function: Callable[..., object]) -> dict[str, Setting]:
    """The parameters of a function that were declared with `option`."""
    return {
        name: replace(parameter.annotation.__metadata__[0], default=parameter.default)
        for name, parameter in inspect.signature(function).parameters.items()
        if get_origin(parameter.annotation) is Annotated
    }


def check_settings(instance: Any) -> None:
    """Refuse a dataclass whose settings hold a value that they do not take."""
    for name, declared in settings_of(instance).items():
        declared.check(name, getattr(instance, name))


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Any list as a tuple. A lone name, path or number is one item, and not its letters."""
    return (value,) if isinstance(value, str | Path | int) else tuple(value)


def settle_lists(instance: Any) -> None:
    """Make a tuple of each field of a frozen dataclass that is declared as one."""
    for item in fields(instance):
        if get_origin(item.type) is tuple:
            object.__setattr__(instance, item.name, as_tuple(getattr(instance, item.name)))
