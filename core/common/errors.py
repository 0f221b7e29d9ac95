"""The errors that are meant for users, and their wording."""

import errno
import re
from collections.abc import Iterable

from .wording import listing

OUT_OF_MEMORY = "The machine ran out of memory. Close other programs, or keep fewer features or samples."
# How PyTorch, pandas, C++, the loader of libraries and Python's threads say it.
_NO_MEMORY = re.compile(
    r"(?i)can(no|')t allocate memory|(not enough|out of) memory|bad_alloc|failed to map segment"
    r"|can't start new thread"
)


class InputError(ValueError):
    """Something the user can mend. The message names the cause and is shown without a traceback."""


class DamageError(InputError):
    """A file that Subtyper stored can no longer be read."""


class AmbiguityError(InputError):
    """Input that can be read in more than one way. `option` settles it, for `layer` if one is named."""

    def __init__(self, question: str, option: str, choices: Iterable[str], layer: str = "") -> None:
        self.question, self.option, self.choices, self.layer = question, option, list(choices), layer
        value = f"{layer}=CHOICE" if layer else "CHOICE"
        super().__init__(
            f"{question} Say which with --{option.replace('_', '-')} {value}, where CHOICE is one of "
            f"{listing(self.choices, 15)}."
        )


def out_of_memory(error: BaseException) -> bool:
    """Whether the error, or one that it was raised from, came of a lack of memory."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    if not isinstance(error, InputError) and _NO_MEMORY.search(str(error)):
        return True
    return error.__cause__ is not None and out_of_memory(error.__cause__)


def user_message(error: BaseException) -> str | None:
    """What to say in place of a traceback. There is nothing for a fault in Subtyper itself."""
    if out_of_memory(error):
        return OUT_OF_MEMORY
    return str(error) if isinstance(error, InputError | OSError) else None
