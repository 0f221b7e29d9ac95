"""Names, counts and figures as they stand in a sentence."""

import math
import re
from collections.abc import Iterable

# A group of proteins may be named by dozens of accessions.
LONGEST_NAME = 120


def listing(names: Iterable[object], most: int = 5) -> str:
    """Quote a few names for a message and count the rest."""
    texts = list(map(str, names))
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    shown = (text if len(text) <= LONGEST_NAME else f"{text[:LONGEST_NAME]}…" for text in texts[:most])
    return ", ".join(f"'{text}'" for text in shown) + rest


def counted(count: int, text: str) -> str:
    """The number, and text such as "sample(s) [has|have] no label" in the form that agrees with it."""
    text = re.sub(r"\((e?s)\)", "" if count == 1 else r"\1", text)
    return f"{count:,} " + re.sub(r"\[([\w ]+)\|([\w ]+)\]", r"\1" if count == 1 else r"\2", text)


def with_spread(mean: float, sd: float, form: str = ".3f") -> str:
    """One test set has no spread between folds, and a score that is not defined is a dash."""
    return "–" if math.isnan(mean) else f"{mean:{form}}" + ("" if math.isnan(sd) else f" ± {sd:{form}}")


def a_few(names: list[str], word: str) -> str:
    """As `joined`, but of more than four names only three are given."""
    return joined(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} others"], word)


def joined(names: list[str], word: str = "and") -> str:
    """Names as in "a, b and c"."""
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
