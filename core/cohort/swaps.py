"""Mislabelled tubes: a sample whose profile in one layer fits another patient's other layers better."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import counted, listing
from ..kinds import KINDS
from .cohort import Cohort
from .components import leading_components

FEWEST_SAMPLES, MOST_SAMPLES, FOLDS = 30, 5000, 10
FEATURES, MOST_COMPONENTS, SAMPLES_PER_COMPONENT = 5000, 100, 6
# Two layers can be judged if this share of samples fits its own partner best of all.
LEAST_FOUND = 0.5
# Before the data are seen, one sample in this many is taken to be mislabelled.
RARITY = 50
ACTIONS = ("swap", "drop")
COLUMNS = ["sample", "layer", "matches", "against", "margin"]


@dataclass(frozen=True, eq=False)
class Pairing:
    """`odds` is the log-likelihood ratio that a row's profile in `first` and a column's in `second` are of
    one patient. `found` is the share of samples that fit their own partner best.
    """

    first: str
    second: str
    odds: pd.DataFrame
    found: float

    def lead(self, sample: str, other: str, layer: str) -> float:
        """How much better the sample's profile in the layer fits its own patient than the other."""
        if not {sample, other} <= set(self.odds.index):
            return 0.0
        odds = self.odds if layer == self.first else self.odds.T
        return odds.loc[sample, sample] - odds.loc[sample, other]


@lru_cache(2)
def pairings(cohort: Cohort) -> list[Pairing]:
    """Each two layers of levels that enough samples share. Expression comes first."""
    if len(cohort) > MOST_SAMPLES:
        raise InputError(
            f"Swaps are looked for in up to {MOST_SAMPLES:,} samples, and this has {len(cohort):,}."
        )
    names = [name for name, layer in cohort.layers.items() if KINDS[layer.kind].levels]
    names.sort(key=lambda name: list(KINDS).index(cohort.layers[name].kind))
    points, found = (
        {name: leading_components(cohort.layers[name], MOST_COMPONENTS, FEATURES) for name in names},
        [],
    )
    for first, second in combinations(names, 2):
        ids = points[first].index.intersection(points[second].index)
        count = len(ids) // SAMPLES_PER_COMPONENT
        one, other = (points[name].loc[ids].to_numpy()[:, :count] for name in (first, second))
        if len(ids) >= FEWEST_SAMPLES and one.size and other.size:
            patients = pd.factorize(cohort.samples.loc[ids, "patient"], sort=True)[0]
            odds = _odds(one, other, patients % FOLDS)
            own = (patients[odds.argmax(axis=0)] == patients).mean()
            found.append(Pairing(first, second, pd.DataFrame(odds, ids, ids), own))
    return found


def matching(cohort: Cohort) -> pd.DataFrame:
    """For each two layers: the `samples` that have both, the share that `found` its partner, and `enough`."""
    rows = [(each.first, each.second, len(each.odds), each.found) for each in pairings(cohort)]
    table = pd.DataFrame(rows, columns=["layer", "against", "samples", "found"])
    return table.assign(enough=table["found"] >= LEAST_FOUND)


@lru_cache(2)
def swaps(cohort: Cohort) -> pd.DataFrame:
    """Rows of `sample, layer, matches, against, margin`: her profile in `layer` fits `matches` better.

    Two layers only show that they disagree. A third shows which is wrong, and without one the later is named.
    """
    rows, patients = [], cohort.samples["patient"]
    for pairing in pairings(cohort):
        for sample, other, margin in _misfits(pairing) if pairing.found >= LEAST_FOUND else ():
            if patients[sample] == patients[other]:
                continue
            # The sample's second profile goes with the other's first. One of the two is not its patient's.
            third = [each for each in pairings(cohort) if each is not pairing]
            second, first = (
                sum(each.lead(own, rival, layer) for each in third if layer in (each.first, each.second))
                for own, rival, layer in ((sample, other, pairing.second), (other, sample, pairing.first))
            )
            if min(first, second) > 0:  # The third layer finds both where they are.
                continue
            if first < second:
                rows.append((other, pairing.first, sample, pairing.second, margin))
            else:
                rows.append((sample, pairing.second, other, pairing.first, margin))
    table = pd.DataFrame(rows, columns=COLUMNS).sort_values("margin", ascending=False)
    return table.drop_duplicates(["sample", "layer"]).reset_index(drop=True)


def verdict(cohort: Cohort) -> str:
    """How many profiles fit another patient, and which layers could not be judged."""
    pairs = matching(cohort)
    if pairs.empty:
        return f"Swaps cannot be looked for: that takes {FEWEST_SAMPLES} samples that share two layers."
    weak = [f"{row.layer} and {row.against}" for row in pairs[~pairs["enough"]].itertuples()]
    unjudged = f"These layers share too little to judge by: {'; '.join(weak)}." if weak else ""
    if not pairs["enough"].any():
        return unjudged
    found = counted(len(swaps(cohort)), "profile(s) [fits|fit]") if len(swaps(cohort)) else "No profile fits"
    return f"{found} another patient's other layers clearly better than her own. {unjudged}".strip()


def mended(cohort: Cohort, action: str, samples: Sequence[str] = ()) -> Cohort:
    """The cohort with the listed profiles, or those of these samples, given to their owners or dropped.

    A profile whose owner keeps one of her own is dropped in either case.
    """
    if action not in ACTIONS:
        raise InputError(f"Profiles can be mended by {listing(ACTIONS)}, and not by '{action}'.")
    table = swaps(cohort)
    if unknown := set(samples).difference(table["sample"]):
        raise InputError(f"No profile of {listing(unknown)} is listed as fitting another patient.")
    if table.empty:
        raise InputError(f"There is nothing to mend. {verdict(cohort)}")
    layers, report = dict(cohort.layers), cohort.report.copy()
    for name, rows in (table[table["sample"].isin(samples)] if samples else table).groupby("layer"):
        moved = rows[rows["matches"].isin(rows["sample"]) & (action == "swap")].drop_duplicates("matches")
        values = layers[name].values
        values = pd.concat(
            [values.drop(rows["sample"]), values.loc[moved["sample"]].set_axis(moved["matches"])]
        )
        layers[name] = replace(layers[name], values=values.sort_index().rename_axis("sample"))
        report.count(
            "transformed",
            name,
            "profile(s) went to the patient that fits",
            moved["sample"] + " to " + moved["matches"],
        )
        report.count("dropped", name, "profile(s) fitted another patient", rows["sample"].drop(moved.index))
    return replace(cohort, layers=layers, report=report).measured()


def _odds(one: np.ndarray, other: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Canonical correlation, fitted for each column without its own patient."""
    variates = []
    for fold in np.unique(folds):
        left, right = (_whitened(each, folds != fold) for each in (one, other))
        towards, _, back = np.linalg.svd(left[folds != fold].T @ right[folds != fold], full_matrices=False)
        variates.append((folds == fold, left @ towards, right @ back.T))
    # The correlations and spreads are those of unseen patients, since the fitted ones are far too high.
    ours, theirs = (np.vstack([each[side][each[0]] for each in variates]) for side in (1, 2))
    spreads = ours.std(axis=0).clip(min=1e-9), theirs.std(axis=0).clip(min=1e-9)
    rho = ((ours * theirs).mean(axis=0) / np.prod(spreads, axis=0)).clip(0, 0.99)
    odds, gain = np.empty((len(one), len(one))), rho / (1 - rho**2)
    for held, left, right in variates:
        u, v = left / spreads[0], right[held] / spreads[1]
        squares = (u**2 @ (rho * gain))[:, None] + v**2 @ (rho * gain)
        odds[:, held] = (u * gain) @ v.T - squares / 2 - np.log(1 - rho**2).sum() / 2
    return odds


def _whitened(points: np.ndarray, fitted: np.ndarray) -> np.ndarray:
    centred = points - points[fitted].mean(axis=0)
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(centred[fitted].T)))
    return centred @ axes / np.sqrt(variances + 1e-6 * variances.max() + 1e-12)


def _misfits(pairing: Pairing) -> list[tuple[str, str, float]]:
    """Each sample whose second profile is better given to another patient, with that patient.

    All profiles are dealt out at once, so that a patient who resembles many claims only one.
    """
    from scipy.optimize import linear_sum_assignment  # It is slow to load.

    odds, ids = pairing.odds.to_numpy(), pairing.odds.index
    prior = np.log(RARITY * len(ids))
    owners = linear_sum_assignment((odds + prior * np.eye(len(ids))).T, maximize=True)[1]
    own, best = odds.diagonal(), odds.argmax(axis=0)
    # A second tube of one patient under another's name displaces nobody, and must be plainer still.
    intruder = (
        (owners == np.arange(len(ids))) & (own < -prior) & (odds.max(axis=0) > np.median(own) / 2 + prior / 2)
    )
    owners = np.where(intruder, best, owners)
    fits = odds[owners, np.arange(len(ids))]
    return [(ids[n], ids[owners[n]], fits[n] - own[n]) for n in np.flatnonzero(fits > np.maximum(own, 0))]
