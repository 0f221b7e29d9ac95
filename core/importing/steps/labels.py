"""Choose the columns that matter from the joined sheets, and tidy the classes."""

import re
import unicodedata

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import AmbiguityError, InputError
from ...common.wording import counted, listing
from ..request import ImportRequest

MOST_CLASSES = 100
_LABEL_NAMES = ("_?labels?", "_?subtypes?", "_?class(es)?")
_LABEL_HINT = re.compile("subtype|label|class|pam50|diagnos|group|type|grade|status", re.IGNORECASE)
_BATCH = re.compile(
    r"_?((collection|study|tissue[ _]source)[ _.])?(site|batch|cent(re|er))([ _.]?(id|number))?",
    re.IGNORECASE,
)
_SURVIVAL = (
    ("os_months", "os_status"),
    ("os.time", "os"),
    ("os_time", "os_event"),
    ("overall_survival", "status"),
    ("survival_days", "died"),
    ("days_to_last_followup", "overall_survival_status"),
)
_EVENTS = {
    1.0: r"1(\.0+|:.*)?|true|yes|dead|deceased|died.*|event",
    0.0: r"0(\.0+|:.*)?|false|no|alive|living|censored",
}


def find_column(cells: pd.DataFrame, name: str) -> str:
    """The column of this name, in any letter case."""
    matches = [column for column in cells if _flat(column) == _flat(name)]
    if name not in cells and len(matches) != 1:
        raise InputError(f"The labels have no column '{name}'. They have {listing(cells.columns, 30)}.")
    return name if name in cells else matches[0]


def class_columns(cells: pd.DataFrame) -> list[str]:
    """The columns that could hold classes, the likeliest first."""
    sizes, filled = cells.nunique(), cells.count()
    fitting = cells.columns[(sizes > 1) & (sizes <= MOST_CLASSES) & (sizes <= filled / 2)]
    return sorted(
        fitting,
        key=lambda name: (not re.search("(?i)subtype|pam50|label", name), not _LABEL_HINT.search(name)),
    )


def label_column(cells: pd.DataFrame, asked: str) -> str:
    """The column of classes: the one asked for, or else the only likely one."""
    if asked:
        return find_column(cells, asked)
    cells = cells.dropna(axis=1, how="all")
    for pattern in _LABEL_NAMES:
        if len(named := [name for name in cells if re.fullmatch(pattern, name, re.IGNORECASE)]) == 1:
            return named[0]
    candidates = class_columns(cells) or cells.columns.tolist()
    if not candidates:
        raise InputError("The labels say nothing about the measured samples. Add a column of classes.")
    if len(candidates) > 1:
        raise AmbiguityError(
            "The labels have several columns that could hold the classes.", "label_column", candidates
        )
    return candidates[0]


def respelt(column: pd.Series, what: str, report: Report) -> pd.Series:
    """Values that differ only in case or spacing take the commonest spelling. `what` names them in a note."""
    column = column.str.replace(r"\s+", " ", regex=True)
    counts = column.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    commonest = {_flat(name): name for name in counts.index[::-1]}
    changes = {name: commonest[_flat(name)] for name in counts.index if name != commonest[_flat(name)]}
    text = f"{what} [differs|differ] from another only in case or spacing"
    report.count("merged", "labels", text, (f"{old} → {new}" for old, new in changes.items()))
    return column.replace(changes) if changes else column


def tidy_classes(column: pd.Series, request: ImportRequest, report: Report) -> pd.Series:
    """Merge spellings, then rename and drop as asked. A dropped class's samples stay, with no label."""
    labels = respelt(column.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True), "class name(s)", report)
    commonest = {_flat(name): name for name in labels.dropna().unique()}
    if unknown := [name for name in (*request.rename, *request.drop) if _flat(name) not in commonest]:
        raise InputError(
            f"There is no class {listing(unknown)}. The classes are {listing(commonest.values(), 20)}."
        )
    renamed = {commonest[_flat(old)]: new.strip() for old, new in request.rename.items()}
    report.count(
        "merged",
        "labels",
        "class(es) [was|were] renamed as asked",
        [f"{a} → {b}" for a, b in renamed.items()],
    )
    dropped = [commonest[_flat(name)] for name in request.drop]
    report.count(
        "dropped",
        "labels",
        "class(es) [was|were] dropped as asked, and [its|their] samples have no label",
        dropped,
    )
    labels = labels.map(
        {name: None if name in dropped else renamed.get(name, name) or None for name in commonest.values()}
    )
    classes = labels.dropna().unique()
    if len(classes) < 2:
        raise InputError(
            f"The column '{column.name}' gives the measured samples {counted(len(classes), 'class(es)')} "
            f"({listing(classes) or 'none'}), and two are needed. Choose another column, or keep normal "
            "tissue if that is the other class."
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"The column '{column.name}' has {len(classes):,} different values, and the limit is "
            f"{MOST_CLASSES} classes. Choose another column."
        )
    return labels.astype("str")


def find_roles(cells: pd.DataFrame, label: str, request: ImportRequest, report: Report) -> dict[str, str]:
    """The columns of the batch and of survival: those asked for, or else those with the usual names."""
    known = {_flat(name): name for name in cells if name != label}
    roles = {"batch": next(filter(_BATCH.fullmatch, known.values()), "")}
    for pair in () if request.time_column else _SURVIVAL:
        time, event = (known.get(_flat(name)) for name in pair)
        if time and event and len(odd := _survival(cells[time], cells[event])[2].unique()):
            report.add(
                "dropped", "labels", f"'{time}' and '{event}' were not taken as survival, because of", odd
            )
        elif time and event:
            roles |= {"time": time, "event": event}
    asked = {"batch": request.batch_column, "time": request.time_column, "event": request.event_column}
    roles |= {role: find_column(cells, name) for role, name in asked.items() if name}
    return {role: name for role, name in roles.items() if name}


def survival(time: pd.Series, event: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Times as numbers, and events as 1 or 0."""
    times, events, unreadable = _survival(time, event)
    if len(unreadable):
        raise InputError(
            f"The columns '{time.name}' and '{event.name}' hold {listing(unreadable.unique())}. Survival "
            "needs times as numbers, and events as 1 and 0, or dead and alive."
        )
    return times, events


def _survival(time: pd.Series, event: pd.Series) -> tuple[pd.Series, pd.Series, pd.Series]:
    time = time.mask(time == "-Inf")  # R gives this as the latest of no dates.
    times = pd.to_numeric(time.str.replace(",", "."), errors="coerce")
    events = pd.Series(float("nan"), event.index)
    for value, pattern in _EVENTS.items():
        events[event.str.fullmatch(pattern, case=False)] = value
    return times.astype(float), events, pd.concat([time[~np.isfinite(times)], event[events.isna()]]).dropna()


def _flat(name: str) -> str:
    return (
        re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name))
        .casefold()
        .replace("−", "-")
        .replace("–", "-")
    )


def may_be_label(name: str, asked: str) -> bool:
    """Whether a column is the one asked for, or is named like one of classes."""
    return _flat(name) == _flat(asked) or any(re.fullmatch(p, name, re.IGNORECASE) for p in _LABEL_NAMES)
