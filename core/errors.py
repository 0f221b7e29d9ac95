"""The errors that are meant for users."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can mend. The message names the cause and is shown without a traceback."""


class AmbiguityError(InputError):
    """Input that can be read in more than one way. `option` settles it, for `layer` if one is named."""

    def __init__(self, question: str, option: str, choices: Iterable[str], layer: str = "") -> None:
        self.question, self.option, self.choices, self.layer = question, option, list(choices), layer
        value = f"{layer}=CHOICE" if layer else "CHOICE"
        super().__init__(
            f"{question} Say which with --{option.replace('_', '-')} {value}, "
            f"where CHOICE is one of {listing(self.choices, 15)}."
        )


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote a few names for a message and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
