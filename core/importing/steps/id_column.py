"""Which of a table's columns holds the samples' ids, when numbers in several may match by accident."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from ...common.errors import AmbiguityError
from ...common.wording import listing
from ..vocabulary import ANY_ID, CLINICAL, ID_NAME, ROW_NUMBER, SAMPLE_ID
from .decorations import trimmed
from .ids import parse_id, stems

# Columns are looked into for ids inside longer names, which is slow, up to this many.
MOST_DECORATED = 12


class Standing(IntEnum):
    """How far a column's heading and look vouch for it, whatever it matches."""

    ACCIDENT = 0  # Row numbers that a program added, or numbers such as ages.
    COUNTER = 1  # 1, 2, 3 under a heading of its own.
    PLAUSIBLE = 2
    NAMED = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    """`ids` are the column's cells less any decoration, and `count` of them are known."""

    name: str
    ids: list[str]
    standing: Standing
    count: int

    @property
    def distinct(self) -> bool:
        given = list(filter(None, self.ids))
        return 2 * len(given) > len(self.ids) and len(set(given)) == len(given)

    @property
    def headed_as_ids(self) -> bool:
        return (
            bool(ANY_ID.fullmatch(self.name) or ID_NAME.fullmatch(self.name))
            and "date" not in self.name.lower()
        )


def counts_rows(cells: list[str]) -> bool:
    """Whether the cells are 1, 2, 3 or 0, 1, 2."""
    return any(cells[:50] == [str(first + row) for row in range(len(cells[:50]))] for first in (0, 1))


def standing(name: str, cells: list[str], *, first: bool) -> Standing:
    if SAMPLE_ID.fullmatch(name):
        return Standing.NAMED
    if not (numbers := [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 20]) or len(
        numbers
    ) < 0.8 * sum(map(bool, cells)):
        return Standing.PLAUSIBLE
    if ROW_NUMBER.fullmatch(name):  # Rows keep their numbers when a table is sorted or filtered.
        could_count = min(numbers) <= len(cells) and max(numbers) <= 20 * len(cells)
        return Standing.ACCIDENT if could_count else Standing.PLAUSIBLE
    if counts_rows(cells):
        return Standing.COUNTER
    return Standing.PLAUSIBLE if first or ANY_ID.fullmatch(name) else Standing.ACCIDENT


def could_be_ids(name: str, cells: list[str]) -> bool:
    """Whether a column's cells all differ, under a heading that is neither a program's nor a clinical one."""
    return len(set(cells)) == len(cells) and not (ROW_NUMBER.fullmatch(name) or CLINICAL.search(name))


def candidates(columns: Mapping[str, list[str]], known: Collection[str]) -> list[Candidate]:
    """Each column with what it matches."""
    found = [
        Candidate(name, cells, standing(name, cells, first=not place), len(stems(cells).intersection(known)))
        for place, (name, cells) in enumerate(columns.items())
    ]
    # Numbers that all differ and nearly all match are hardly ages, whatever their heading.
    found = [
        replace(each, standing=Standing.COUNTER)
        if not each.standing and could_be_ids(each.name, each.ids) and each.count >= 0.9 * len(each.ids)
        else each
        for each in found
    ]
    matched = max((each.count for each in found if each.standing), default=0)
    words = [each for each in found if each.standing >= Standing.PLAUSIBLE and 2 * matched < len(each.ids)]
    for each in sorted(words, key=lambda each: (not each.headed_as_ids, not each.distinct))[:MOST_DECORATED]:
        ids, count = trimmed(each.ids, known)
        if count > matched:
            found[found.index(each)] = Candidate(each.name, ids, each.standing, count)
    return found


def likeliest(found: list[Candidate]) -> Candidate:
    """By what it matches and, where nothing does, by its look. No question is asked."""

    def merit(each: Candidate) -> tuple:
        if not each.count:
            telling = each.distinct and not ROW_NUMBER.fullmatch(each.name) and not counts_rows(each.ids)
            return (
                0,
                each.headed_as_ids and each.distinct,
                each.distinct and each.standing > Standing.COUNTER,
                telling,
                each.distinct,
            )
        return (
            each.count,
            each.standing,
            any(parse_id(cell).tissue for cell in each.ids[:50]),
            len(set(each.ids)),
        )

    return max(found, key=merit)


def choose_ids(
    found: list[Candidate], file: str, ask: Callable[[str, list[str]], AmbiguityError]
) -> Candidate:
    """The column of ids. `ask` makes the error for a question and its choices."""
    best = likeliest(found)
    rivals = [each for each in found if 2 * each.count >= best.count > 0 and _disagree(best, each)]
    top = max([best, *rivals], key=lambda each: each.standing)
    others = [each for each in (best, *rivals) if each is not top]
    if top.standing == Standing.ACCIDENT and top.count:
        # Nothing better matches, yet the table has a column that is meant to name the samples.
        meant = [
            each
            for each in found
            if each.standing and each.distinct and (each.count or each.headed_as_ids or each is found[0])
        ]
        if meant or others or not ROW_NUMBER.fullmatch(top.name):
            question = (
                f"In {file} only the numbers of {listing([top.name])} match the samples, which may be an "
                "accident. Which column holds the ids?"
            )
            raise ask(question, [each.name for each in (*meant, top, *others)])
    outranked = all(each.standing < top.standing for each in others)
    if outranked and (top.standing == Standing.NAMED or not any(each.standing for each in others)):
        return top
    if top is best and all(1.25 * each.count <= best.count for each in rivals):
        return best
    names = [each.name for each in (best, *rivals)]
    raise ask(
        f"In {file} the columns {listing(names)} each match the samples, in different orders. Which holds "
        "the ids?",
        names,
    )


def _disagree(one: Candidate, other: Candidate) -> bool:
    pairs = zip(one.ids, other.ids, strict=True)
    return 2 * sum(parse_id(ours).stem != parse_id(theirs).stem for ours, theirs in pairs) > len(one.ids)
