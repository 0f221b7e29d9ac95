"""Stratified folds that keep a patient's samples together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import counted, listing


def deal_folds(samples: pd.DataFrame, folds: int, seed: int, repeat: int = 0) -> np.ndarray:
    """A fold number, from 0, for each row of a sheet with `label` and `patient` columns.

    Patients are shuffled and dealt out class by class, so the folds' sizes and class counts differ
    by at most one patient, however small a class is. The order of the rows has no effect.
    """
    patients = samples.groupby("patient")["label"].min()
    order = np.random.default_rng([seed, repeat]).permutation(len(patients))
    dealt = patients.iloc[order].sort_values(kind="stable").index
    return dealt.get_indexer(pd.Index(samples["patient"])) % folds


def validation_rows(samples: pd.DataFrame, share: float, seed: int) -> np.ndarray:
    """Mark a stratified share of the patients, at most half, to hold out of training."""
    return deal_folds(samples, max(2, round(1 / share)), seed) == 0


def cross_validation(samples: pd.DataFrame, folds: int, repeats: int, seed: int) -> pd.DataFrame:
    """Rows of `repeat, fold, sample, role`, counted from 1, where role is train or test."""
    sizes = _class_sizes(samples)
    # Each test fold needs one patient of a class, and each training fold two: one to hold out.
    if sizes.min() < (needed := 4 if folds == 2 else folds):
        remedy = f"Use {sizes.min()} folds, or merge" if sizes.min() > 2 else "Merge"
        raise InputError(
            f"The class '{sizes.idxmin()}' has {counted(sizes.min(), 'patient(s)')}, and {folds} folds need "
            f"{needed}. {remedy} or drop the class."
        )
    splits = []
    for repeat in range(repeats):
        dealt = deal_folds(samples, folds, seed, repeat)
        splits += [_split(samples, repeat + 1, fold + 1, dealt == fold) for fold in range(folds)]
    return pd.concat(splits, ignore_index=True)


def random_splits(samples: pd.DataFrame, share: float, repeats: int, seed: int) -> pd.DataFrame:
    """As `cross_validation`, with one fold a repeat that tests this share of each class's patients."""
    if (sizes := _class_sizes(samples)).min() < 3:
        raise InputError(
            f"The class '{sizes.idxmin()}' has {counted(sizes.min(), 'patient(s)')}, and a split needs 3. "
            "Merge or drop it."
        )
    labels, splits = samples.groupby("patient")["label"].min(), []
    tested = labels.map((sizes * share).round().clip(1, sizes - 2))
    for repeat in range(repeats):
        draws = pd.Series(np.random.default_rng([seed, repeat]).random(len(labels)), labels.index)
        test = draws.groupby(labels).rank() <= tested
        splits.append(_split(samples, repeat + 1, 1, samples["patient"].map(test).to_numpy(dtype=bool)))
    return pd.concat(splits, ignore_index=True)


def published_split(samples: pd.DataFrame, repeats: int) -> pd.DataFrame:
    """The split that the column `split` gives. Repeats differ only in the models' seeds."""
    column = next((name for name in samples if name.strip().lower() == "split"), None)
    test = (
        None if column is None else samples[column].astype("str").str.match(r"(?i)te(st(ing)?)?$").to_numpy()
    )
    if test is None or test.all() or not test.any():
        raise InputError("This cohort has no published split: a column 'split' that says train or test.")
    splits = [_split(samples, repeat + 1, 1, test) for repeat in range(repeats)]
    _check_training(samples, splits[0], "The published split")
    return pd.concat(splits, ignore_index=True)


def leave_one_out(
    samples: pd.DataFrame, column: str, smallest: int, chosen: Sequence[str] = ()
) -> pd.DataFrame:
    """As `cross_validation`, with a fold for each value of a column, named under `held_out`.

    The values tested are the `chosen` ones, or else all with `smallest` samples or more.
    """
    groups = site_column(samples, column, chosen)
    counts, splits = groups.value_counts().sort_index(), []
    for fold, group in enumerate(
        counts.index[counts.index.isin(chosen) if chosen else counts >= smallest], 1
    ):
        splits.append(_split(samples, 1, fold, (groups == group).to_numpy()).assign(held_out=group))
        _check_training(samples, splits[-1], f"Holding out {column} '{group}'")
    if len(splits) < 2 and not chosen:
        raise InputError(f"Holding out by '{column}' needs two or more values with {smallest} samples each.")
    return pd.concat(splits, ignore_index=True)


def site_column(samples: pd.DataFrame, column: str, chosen: Sequence[str]) -> pd.Series:
    """The column to hold out by, as text. It must have each of the chosen values."""
    if column not in samples:
        raise InputError(f"There is no column '{column}'. The columns are {listing(samples.columns, 20)}.")
    groups = samples[column].astype("str")
    if unknown := set(chosen) - set(groups):
        known = listing(groups.value_counts().index, 30)
        raise InputError(f"The column '{column}' has no {listing(sorted(unknown))}. It has {known}.")
    return groups


def _check_training(samples: pd.DataFrame, split: pd.DataFrame, subject: str) -> None:
    training = samples.loc[split.loc[split["role"] == "train", "sample"]]
    sizes = training.groupby("label")["patient"].nunique().reindex(_class_sizes(samples).index, fill_value=0)
    if sizes.min() < 2:
        raise InputError(
            f"{subject} leaves {counted(sizes.min(), 'patient(s)')} of the class '{sizes.idxmin()}' to train "
            "on, and two are needed."
        )


def _split(samples: pd.DataFrame, repeat: int, fold: int, test: np.ndarray) -> pd.DataFrame:
    split = pd.DataFrame(
        {"repeat": repeat, "fold": fold, "sample": samples.index, "role": np.where(test, "test", "train")}
    )
    return split[test | ~samples["patient"].isin(samples["patient"][test]).to_numpy()]


def _class_sizes(samples: pd.DataFrame) -> pd.Series:
    classes = samples["label"].unique()
    if len(classes) < 2:
        raise InputError(f"Training needs at least two classes, and this cohort has {len(classes)}.")
    return samples.groupby("patient")["label"].min().value_counts().reindex(classes, fill_value=0)


def shuffled_labels(samples: pd.DataFrame, seed: int) -> pd.Series:
    """Labels swapped among patients, so that one patient's samples still agree."""
    labels = samples.groupby("patient")["label"].min()
    swapped = pd.Series(np.random.default_rng(seed).permutation(labels.to_numpy()), labels.index)
    return samples["patient"].map(swapped)
