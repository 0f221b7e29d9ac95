"""Check calls against labels that came with the new patients."""

import re
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from ..common.errors import InputError
from ..common.wording import counted, listing
from ..evaluation.calls import Calls
from ..evaluation.metrics import METRICS, score

UNCHECKED = (
    "A saved model cannot tell whether it was trained on these patients. If it was, the score flatters it."
)


def match_classes(
    given: Iterable[str], classes: Sequence[str], chosen: Mapping[str, str] | None = None
) -> dict[str, str | None]:
    """The model's class for each label, or None if it is new. `LumA` and `BRCA_LumA` are `Luminal A`."""
    matches = {name: _match(name, classes) for name in sorted(given)}
    for name, target in (chosen or {}).items():
        if name not in matches or not _match(target, classes):
            raise InputError(
                f"Cannot match '{name}' to '{target}'. The labels have {listing(matches, 20)}, and the model "
                f"{listing(classes, 20)}."
            )
        matches[name] = _match(target, classes)
    return matches


def with_labels(calls: pd.DataFrame, labels: pd.Series, matches: Mapping[str, str | None]) -> pd.DataFrame:
    """Adds `given_label` beside the call, and `label` where that is one of the model's classes."""
    given, calls = calls["sample"].map(labels), calls.copy()
    calls.insert(calls.columns.get_loc("predicted") + 1, "given_label", given)
    return calls.assign(label=given.map(matches))


def scored(calls: pd.DataFrame) -> pd.DataFrame:
    """The patients who count: of the model's classes, not refused, and not among its training patients."""
    return calls[calls["label"].notna() & (calls["status"] != "refused") & ~calls["trained_on"]]


def validation_scores(calls: pd.DataFrame) -> pd.DataFrame:
    """A row for all who were scored and one for those called, among the patients of the model's classes."""
    known, rows = scored(calls), []
    titles = {key: metric.title for key, metric in METRICS.items()} | {"ece": "ECE of these patients"}
    for name, group in ("called or deferred", known), ("called", known[known["status"] == "called"]):
        if len(group):
            scores = score(Calls.from_table(group))
            rows.append(
                {
                    "patients": name,
                    "count": len(group),
                    **{titles[key]: value for key, value in scores.items()},
                }
            )
    return pd.DataFrame(rows)


def validation_summary(calls: pd.DataFrame, classes: Sequence[str]) -> str:
    """How well the calls agree with the labels, and who was left out of that."""
    from scipy.stats import binomtest  # It is slow to load.

    known, new = calls[calls["label"].notna()], calls[calls["given_label"].notna() & calls["label"].isna()]
    counting, sentences = scored(calls), []
    if len(counting):
        right = counting["label"] == counting["predicted"]
        called = right[counting["status"] == "called"]
        low, high = binomtest(int(right.sum()), len(right)).proportion_ci(method="wilson")
        sentences.append(
            f"The top class agrees with the label for {right.mean():.1%} of "
            f"{counted(len(right), 'patient(s)')} (95% interval {low:.0%} to {high:.0%})."
        )
        sentences += (
            [f"Among the {len(called):,} who were called it is {called.mean():.1%}."] if len(called) else []
        )
    if len(seen := known.loc[known["trained_on"], "sample"]):
        sentences.append(
            f"{counted(len(seen), 'patient(s) [is|are]')} left out of the score, because the model was "
            "trained on "
            f"them: {listing(seen)}." + ("" if len(counting) else " No one is left to score.")
        )
    if refused := len(known) - len(counting) - len(seen):
        sentences.append(f"{counted(refused, 'labelled patient(s) [was|were]')} refused.")
    if absent := [name for name in classes if name not in set(known["label"])]:
        sentences.append(f"No label is {listing(absent)}.")
    if len(new):
        sentences.append(
            f"The model does not know {listing(new['given_label'].unique())}, the label of "
            f"{counted(len(new), 'patient(s)')}. It called {(new['status'] == 'called').sum():,} of them as "
            "something else."
        )
    return " ".join(sentences)


def _match(name: str, classes: Sequence[str]) -> str | None:
    if name in classes:
        return name
    for spelling in name, re.sub(r"^[A-Z]{2,5}[_.]", "", name):
        same = [known for known in classes if "".join(_words(known)) == "".join(_words(spelling))]
        fitting = same or [
            known for known in classes if _shortens(spelling, known) or _shortens(known, spelling)
        ]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _shortens(short: str, long: str) -> bool:
    """Whether `short` is the starts of the words of `long`, less fillers such as "like"."""
    words = [word for word in _words(long) if word not in ("like", "enriched", "type", "subtype")]
    starts = [
        "|".join(re.escape(word[:end]) for end in range(min(3, len(word)), len(word) + 1)) for word in words
    ]
    return bool(words) and bool(
        re.fullmatch("".join(f"(?:{each})" for each in starts) + "e?", "".join(_words(short)))
    )


def _words(name: str) -> list[str]:
    """A sign at a word's end is a word: ER+ is not ER-."""
    return re.findall(r"[^\W\d_]+|\d+|\+|-(?!\w)", name.casefold())
