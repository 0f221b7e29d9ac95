"""Numbers among a layer's features that describe the samples, such as an age or a 0/1 status."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from ...cohort.report import Report
from ...common.errors import InputError
from ...common.wording import listing
from ...kinds import KINDS
from ...kinds.kind import LOWEST_LINEAR
from ...knowledge.genes import is_symbol
from ..grid import unique_names
from ..parsing.cells import number_cells
from ..request import LayerRequest, names_in
from ..vocabulary import CLINICAL, STATISTIC, name_shape
from .ids import some
from .matrix import Matrix

# A sheet has only so many clinical columns. More names of one sort are what the layer measures.
MOST_ALIKE = 30
HIGHEST_CODE = 4
_CLINICAL_LAYER = re.compile("clinic|pheno|covariate", re.IGNORECASE)
_WORDS = r"(?:^|[\W_])[A-Z]?[a-z]{4,}(?:$|[\W_])|[A-Za-z] [A-Za-z]"


def set_apart(
    matrix: Matrix, request: LayerRequest, roles: Collection[str], measured: Collection[str], report: Report
) -> Matrix:
    """Move such features to the text about the samples.

    `roles` are the columns that the labels need, and `measured` those that stay, both in lower case.
    """
    names, asked = pd.Series(matrix.features, dtype="str"), names_in(request.annotations)
    _check_named(matrix, asked)
    lower = names.str.casefold()
    found = lower.isin([*asked, *roles]).to_numpy()
    if not (_CLINICAL_LAYER.search(request.name) or matrix.stated.orientation):
        guessed = _by_name(names) | _by_values(names, matrix.values)
        guessed |= _by_look(names, found | guessed)
        guessed &= ~lower.isin(measured).to_numpy()
        found = found if (found | guessed).all() else found | guessed
    if not found.any():
        return matrix
    if found.all():
        raise InputError(f"{matrix.file} has no measurements beside {listing(names)}.")
    text = "feature(s) [is|are] the labels or [describes|describe] the samples"
    report.count("dropped", request.name, text, names[found])
    apart = unique_names([*matrix.about_samples, *names[found]])[len(matrix.about_samples) :]
    cells = dict(zip(apart, map(number_cells, matrix.values[:, found].T), strict=True))
    return replace(
        matrix.take_features(~found), about_samples=matrix.about_samples | cells, apart=tuple(apart)
    )


def _check_named(matrix: Matrix, asked: dict[str, str]) -> None:
    if not asked:
        return
    held = [*matrix.features, *matrix.about_samples, *matrix.about_features.columns, matrix.named_by]
    present = {name.casefold() for name in held}
    if absent := [name for key, name in asked.items() if key not in present]:
        raise InputError(f"{matrix.file} has no column or row {listing(absent)}. It has {listing(held)}.")


def _is_molecule(name: str) -> bool:
    patterns = (kind.feature_names for kind in KINDS.values() if kind.feature_names)
    return (
        is_symbol(name.partition("|")[0])
        or name.startswith("ENS")
        or any(pattern.fullmatch(name) for pattern in patterns)
    )


def _sounds_clinical(name: str) -> bool:
    if is_symbol(name):
        return False
    marked = re.match("_[^_]", name) or CLINICAL.search(name) or STATISTIC.search(name)
    return bool(marked) and not _is_molecule(name)


def _by_name(names: pd.Series) -> np.ndarray:
    """Names such as `age`, or with a leading underscore, as OmicLearn marks them; and statistics."""
    # Most names are one word with a digit in it, as no clinical one is, and the long patterns are slow.
    suspects = names[
        ~names.str.fullmatch(r"[A-Za-z]*\d[A-Za-z\d]*|(hsa|ENS|ILMN).*|.*(_at|\|\d+)")
        | names.str.match("(?i)log2")
    ]
    suspects = suspects[np.array(list(map(_sounds_clinical, suspects.tolist())), bool)]
    if suspects.empty:
        return np.zeros(len(names), bool)
    words = suspects.map(lambda name: word[1].lower() if (word := CLINICAL.search(name)) else "")
    many = words.map(words.value_counts()) > min(MOST_ALIKE, max(3, len(names) / 2))
    marked = suspects.str.startswith("_") | (words == "")
    return names.index.isin(suspects.index[marked | ~many])


def _by_values(names: pd.Series, values: np.ndarray) -> np.ndarray:
    """A few features unlike the rest: whole among fractions, or fractions or small codes among counts."""
    few = values[:: 1 + len(values) // 6]
    spread = few[:, :: 1 + len(names) // 2000]
    fractions = (spread % 1 > 0).sum() / max(1, (np.abs(spread) > 0).sum())
    if fractions > 0.5:
        differ = _whole
    elif fractions < 0.15 and np.median(np.nan_to_num(spread).max(axis=0)) > LOWEST_LINEAR:
        differ = _no_count
    else:  # Estimated counts are of both sorts.
        return np.zeros(len(names), bool)
    suspects = np.flatnonzero(differ(few))
    if len(values) < 4 or len(suspects) > 100 * MOST_ALIKE:
        return np.zeros(len(names), bool)
    block = values[:, suspects]
    odd = suspects[differ(block) & (np.fmax.reduce(block) > np.fmin.reduce(block))]
    if not 0 < len(odd) <= MOST_ALIKE:
        return np.zeros(len(names), bool)
    # A feature that is named like many others, as gene_7 is, is one of them.
    shapes = Counter(map(name_shape, some(names.tolist(), 1000)))
    return names.index.isin(
        [
            place
            for place in odd
            if not _is_molecule(names[place]) and shapes[name_shape(names[place])] <= max(2, len(odd))
        ]
    )


def _whole(values: np.ndarray) -> np.ndarray:
    return ~(values % 1 > 0).any(axis=0)


def _no_count(values: np.ndarray) -> np.ndarray:
    return ((values % 1 > 0).sum(axis=0) > 0.7 * len(values)) | ~(values > HIGHEST_CODE).any(axis=0)


def _by_look(names: pd.Series, found: np.ndarray) -> np.ndarray:
    """Names in words, such as `tumour burden`, that all stand before or after a run of identifiers."""
    wordy = names.str.contains(_WORDS).to_numpy() & ~found
    wordy &= ~names.str.contains(
        r"(?i)[\W_]mir|^__|^N_"
    ).to_numpy()  # Viruses' miRNAs, and counts of lost reads.
    identifiers = np.flatnonzero(~wordy & ~found)
    if (
        not 0 < wordy.sum() <= min(MOST_ALIKE, len(identifiers) - 1)
        or wordy[identifiers[0] : identifiers[-1]].any()
    ):
        return np.zeros(len(names), bool)
    return wordy & ~names.index.isin(
        [place for place in np.flatnonzero(wordy) if is_symbol(names[place].upper())]
    )
