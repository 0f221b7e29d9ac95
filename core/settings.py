"""Settings, declared once for Python, the forms and the command line."""

from dataclasses import dataclass, field, fields
from typing import Any

from .errors import InputError, listing


@dataclass(frozen=True)
class Setting:
    """What a parameter means and which values it takes. Its type is that of its default.

    `tries` are the other values that tuning may try.
    """

    default: Any
    help: str
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    tries: tuple[Any, ...] = ()

    def check(self, name: str, value: object) -> None:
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
) -> T:
    """Declare a dataclass field that users may change."""
    return field(default=default, metadata={"setting": Setting(default, help, bounds, choices, tries)})


def settings_of(declaring: Any) -> dict[str, Setting]:
    """The settings of a dataclass, or of an instance of one."""
    return {item.name: item.metadata["setting"] for item in fields(declaring) if "setting" in item.metadata}


def check_settings(instance: Any) -> None:
    for name, declared in settings_of(instance).items():
        declared.check(name, getattr(instance, name))
