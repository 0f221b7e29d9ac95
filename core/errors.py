"""The errors that are meant for users, and their wording."""

import re
from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can mend. The message names the cause and is shown without a traceback."""


class AmbiguityError(InputError):
    """Input that can be read in more than one way. `option` settles it, for `layer` if one is named."""

    def __init__(self, question: str, option: str, choices: Iterable[str], layer: str = "") -> None:
        self.question, self.option, self.choices, self.layer = question, option, list(choices), layer
        value = f"{layer}=CHOICE" if layer else "CHOICE"
        super().__init__(
            f"{question} Say which with --{option.replace('_', '-')} {value}, where CHOICE is one of "
            f"{listing(self.choices, 15)}."
        )


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote a few names for a message and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, text: str) -> str:
    """The number, and text such as "sample(s) [has|have] no label" in the form that agrees with it."""
    text = re.sub(r"\((e?s)\)", "" if count == 1 else r"\1", text)
    return f"{count:,} " + re.sub(r"\[([\w ]+)\|([\w ]+)\]", r"\1" if count == 1 else r"\2", text)
