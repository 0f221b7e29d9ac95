"""A run's own words with the ids of its samples and patients taken out."""

import re
from collections.abc import Iterable
from dataclasses import replace

from ..cohort.store import open_cohort
from ..runs.folder import Run

HIDDEN = "[id]"
# The name of a held-out group that is smaller than this is taken for somebody's id.
FEWEST_PATIENTS = 5


class Anonymiser:
    """Ids are found in any letter case and with any separator, as at import."""

    def __init__(self, run: Run) -> None:
        samples = open_cohort(run.cohort_folder).samples
        ids = {*samples.index, *samples["patient"]}
        sizes: dict[str, int] = {}
        if run.settings.holdout is not None:
            groups = samples[run.settings.holdout].astype("str")
            sizes = samples["patient"].groupby(groups).nunique().to_dict()
        ids.update(group for group, size in sizes.items() if size < FEWEST_PATIENTS)
        self._any_id = _pattern(ids)
        self._groups = {
            group: f"unnamed group {number}"
            for number, group in enumerate(sizes, 1)
            if group in ids or self._any_id.search(group)
        }
        # An id such as 12 or A cannot be told from a count or a word of Subtyper's own sentences.
        self._plain_id = _pattern(name for name in ids if not re.fullmatch(r"\d{1,4}|[^\W\d]{1,2}", name))

    def run(self, run: Run) -> Run:
        """For describing it. Its names and its note are text that the user typed."""
        settings = replace(
            run.settings,
            cohort=self._plain_id.sub(HIDDEN, run.settings.cohort),
            sites=tuple(map(self.group, run.settings.sites)),
        )
        return replace(
            run,
            name=self._plain_id.sub(HIDDEN, run.name),
            comment=self._any_id.sub(HIDDEN, run.comment),
            settings=settings,
        )

    def group(self, name: str) -> str:
        """A value of the held-out column."""
        return self._groups.get(name, name)

    def holds_id(self, text: str) -> bool:
        return bool(self._plain_id.search(text))

    def note(self, note: str) -> str:
        """A note gives its examples in quotation marks after a colon, and may name a file before that."""
        return self._plain_id.sub(HIDDEN, note.partition(": '")[0])


def _pattern(ids: Iterable[str]) -> re.Pattern[str]:
    spellings = {r"[\W_]?".join(re.findall(r"[^\W_]+", name)) for name in ids} - {""}
    longest_first = "|".join(sorted(spellings, key=len, reverse=True)) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{longest_first})(?![^\W_])", re.IGNORECASE)
