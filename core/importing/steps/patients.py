"""Which samples come from one patient, and so must share a fold."""

import re
from collections.abc import Mapping
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from ...cohort.cohort import Layer
from ...cohort.copies import standard_scores
from ...cohort.report import Report
from ...common.errors import AmbiguityError
from ...common.wording import listing
from ...kinds import KINDS
from ..request import NONE, ImportRequest
from ..vocabulary import CLINICAL, PATIENT_ID
from .ids import parse_id
from .labels import find_column

# A column of patients has at least this many values, and each has this many samples at most, on average.
FEWEST_PATIENTS, MOST_REPLICATES = 4, 12
# Each sample's partner is compared with this many strangers of its class, in up to this many pairs.
STRANGERS, MOST_PAIRS = 19, 200
SURE, SUSPECT = 1e-4, 0.01
IDS = "the ids, less their ending"
_REPLICATE = r"(?i)[-_. ]?(?:(?:tech|bio)[-_. ]?)?rep(?:licate)?[-_. ]?\w$"
_ENDING = r"[-_. ][^-_. ]{1,8}$|(?<=\d)[A-Za-z]$"


def find_patients(
    samples: pd.DataFrame,
    roles: Mapping[str, str],
    layers: Mapping[str, Layer],
    request: ImportRequest,
    report: Report,
) -> pd.Series:
    """Each sample's patient: as asked, by barcode, or by a column's name or content."""
    patients, columns = samples["patient"], samples.drop(columns=["label", "patient"])
    # A column of the labels that was called "patient" or "sample" has been given a number.
    columns = columns.rename(columns=lambda name: re.sub(r"^(patient|sample) \d+$", r"\1", name))
    if request.patient_column.casefold() == NONE and request.patient_column not in columns:
        found = None
    elif request.patient_column:
        found = columns[find_column(columns, request.patient_column)]
    else:
        unused = columns.drop(columns=list(roles.values()), errors="ignore")
        found = _likely_column(unused, samples["label"], layers) if patients.isna().any() else None
    if found is not None:
        stated = found.groupby(found.map(lambda name: parse_id(name).stem, "ignore")).transform("min")
        patients = stated.fillna(patients) if request.patient_column else patients.fillna(stated)
        report.add(
            "read",
            "labels",
            "Patients come from" if found.name == IDS else "Patients come from the column",
            [str(found.name)],
        )
    together = samples.index[patients.notna() & patients.duplicated(keep=False)]
    report.count(
        "kept",
        "labels",
        "sample(s) [shares|share] a patient with another, and always [shares|share] its fold",
        together,
    )
    return patients


def _likely_column(columns: pd.DataFrame, labels: pd.Series, layers: Mapping[str, Layer]) -> pd.Series | None:
    sizes, ids = columns.nunique(), columns.index.to_series()
    named = [
        name for name in columns if PATIENT_ID.fullmatch(name) and sizes[name] > max(2, len(columns) / 20)
    ]
    if repeating := [name for name in named if sizes[name] < columns[name].count()]:
        return columns[repeating[0]]
    stripped = ids.str.replace(_REPLICATE, "", regex=True)
    # With fewer groups they are the classes, as in treated_rep1.
    if max(FEWEST_PATIENTS, 2 * labels.nunique() + 1) <= stripped.nunique() < len(ids):
        return stripped.rename(IDS)

    scores = cache(partial(_scores, layers, columns.index))
    endless = ids.str.replace(_ENDING, "", regex=True).rename(IDS)
    doubtful = []
    for column in [*(columns[name] for name in columns if columns[name].dtype == "str"), endless]:
        if (pairs := _pairs(column)) is None:
            continue
        share, chance = _look_alike(pairs, labels, scores())
        if share >= 0.4 and chance < SURE:
            return column
        describes = column is endless or CLINICAL.search(str(column.name)) or _is_quantity(column)
        if not describes and (chance < SURE or _keep_their_class(pairs, labels) < SUSPECT):
            doubtful.append(column.name)
    if doubtful:
        question = (
            f"Samples with the same {listing(doubtful)} are more alike, or more often of one class, than by "
            "chance. If they are one patient's, they must share a fold. Which column names the patient?"
        )
        raise AmbiguityError(question, "patient_column", [*doubtful, NONE])
    return columns[named[0]] if named else None


def _is_quantity(column: pd.Series) -> bool:
    """Whether it holds numbers that measure something. Numbers of patients run on, or are long."""
    numbers = pd.to_numeric(column.dropna().str.replace(",", "."), errors="coerce")
    if numbers.isna().any():
        return False
    return bool((numbers % 1).any() or (numbers.min() < 1000 and np.ptp(numbers) > 1.5 * numbers.nunique()))


def _pairs(column: pd.Series) -> np.ndarray | None:
    """[pairs, 2] row numbers of samples that share a value, if the column has many small groups."""
    codes = pd.factorize(column)[0]
    rows = np.flatnonzero(codes >= 0)
    if not max(FEWEST_PATIENTS, len(rows) / MOST_REPLICATES) <= codes.max() + 1 < len(rows):
        return None
    rows = rows[np.argsort(codes[rows], kind="stable")]
    same = codes[rows[1:]] == codes[rows[:-1]]
    pairs = np.column_stack([rows[:-1][same], rows[1:][same]])
    # One value that many share, such as "none", marks no patient.
    return (
        None
        if np.bincount(codes[rows]).max() > max(2 * MOST_REPLICATES, len(rows) / 4)
        else pairs[:: 1 + len(pairs) // MOST_PAIRS]
    )


def _scores(layers: Mapping[str, Layer], ids: pd.Index) -> np.ndarray:
    """[samples, features] of unit length, from every layer of levels."""
    parts = [
        pd.DataFrame(standard_scores(layer), layer.values.index).reindex(ids, fill_value=0).to_numpy()
        for layer in layers.values()
        if KINDS[layer.kind].levels
    ]
    scores = np.hstack([np.zeros((len(ids), 0)), *parts])
    return scores / np.linalg.norm(scores, axis=1, keepdims=True).clip(min=1e-9)


def _look_alike(pairs: np.ndarray, labels: pd.Series, scores: np.ndarray) -> tuple[float, float]:
    """The share of pairs that are closer than either is to strangers of the same class, and its chance."""
    random, classes = np.random.default_rng(0), pd.factorize(labels)[0]
    wins, chances = 0, []
    for one, other in pairs:
        pool = np.setdiff1d(np.flatnonzero(classes == classes[other]), [one, other])
        strangers = random.choice(pool, min(STRANGERS, len(pool)), replace=False)
        wins += bool((scores[strangers] @ scores[one] < scores[other] @ scores[one]).all())
        chances.append(1 / (1 + len(strangers)))
    return wins / len(pairs), float(bdtrc(wins - 1, len(pairs), np.mean(chances)))


def _keep_their_class(pairs: np.ndarray, labels: pd.Series) -> float:
    """The chance that strangers would share their class as often, if nearly all of the pairs do; else 1."""
    classes = pd.factorize(labels)[0]
    both = classes[pairs[(classes[pairs] >= 0).all(axis=1)]]
    same, sizes = (both[:, 0] == both[:, 1]).sum(), np.bincount(classes[classes >= 0])
    if not len(both) or same < 0.9 * len(both):
        return 1
    return float(bdtrc(same - 1, len(both), (sizes * (sizes - 1)).sum() / (sizes.sum() * (sizes.sum() - 1))))
