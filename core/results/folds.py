"""One fold's calibrated probabilities for each subset of layers, from its stored logits."""

from functools import lru_cache, reduce

import pandas as pd
from scipy.special import softmax

from ..common.errors import InputError
from ..evaluation.calls import Calls
from ..evaluation.staging import BySubset
from ..evaluation.subsets import layer_subsets, subset_key
from ..runs.folder import Fit, Run
from ..runs.logits import LOGIT, stored_logits


@lru_cache(256)
def fold_probabilities(run: Run, fit: Fit) -> dict[tuple[str, tuple[str, ...]], pd.DataFrame]:
    """Samples × classes calibrated probabilities, by role and subset of layers."""
    logits = stored_logits(run, fit.model)
    logits = logits[(logits["repeat"] == fit.repeat) & (logits["fold"] == fit.fold)]
    raw = logits[[LOGIT + name for name in run.classes]].to_numpy() / logits[["temperature"]].to_numpy()
    table = pd.DataFrame(softmax(raw, axis=1), logits["sample"])
    places = logits.groupby(["role", "layers"]).indices
    subsets = layer_subsets(run.layers_of(fit.model))
    return {
        (role, each): table.iloc[places.get((role, subset_key(each)), [])]
        for role in ("held_out", "test")
        for each in subsets
    }


@lru_cache(256)
def complete_calls(run: Run, fit: Fit, role: str) -> BySubset:
    """Each subset's calls for the patients who have every layer."""
    ids = complete_ids(run, fit, role)
    tables = fold_probabilities(run, fit).items()
    return {subset: as_calls(run, table.loc[ids]) for (own, subset), table in tables if own == role}


def complete_ids(run: Run, fit: Fit, role: str) -> pd.Index:
    """The samples that have every layer."""
    tables = (table for (own, _), table in fold_probabilities(run, fit).items() if own == role)
    ids = reduce(pd.Index.intersection, (table.index for table in tables))
    if ids.empty:
        raise InputError("Too few to say: this needs patients who have every layer, and a fold has none.")
    return ids


def as_calls(run: Run, table: pd.DataFrame) -> Calls:
    """Samples × classes probabilities, with those samples' labels."""
    return Calls(run.classes, table.to_numpy(), _truth(run).reindex(table.index).to_numpy(dtype=int))


@lru_cache(8)
def _truth(run: Run) -> pd.Series:
    return run.table("labels")["label"].map(run.classes.index)
