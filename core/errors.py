"""The one error that is meant for users."""

from collections.abc import Iterable


class InputError(ValueError):
    """Something the user can mend. The message names the cause and is shown without a traceback."""


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote a few names for a message and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
