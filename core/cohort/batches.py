"""Each batch's shift of each feature, estimated within the classes and shrunk where it may be chance."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ..common.statistics import q_values
from ..common.wording import a_few
from ..kinds import KINDS
from .cohort import Cohort

# A smaller batch gets no shift. It would be noise, and would give its few patients' values away.
FEWEST_PATIENTS = 5
# A feature is left as it is unless its batches differ at this false discovery rate.
CLEARLY = 0.01
# If the batches explain this share of who is in a class, hardly any batch has it beside another class.
INSEPARABLE = 0.9


def batch_shifts(cohort: Cohort, layer: str) -> pd.DataFrame:
    """Features × batches, from the labelled samples. It has no column where there is nothing to correct.

    The model is class + batch, with a random effect of batch whose variance each feature has its own of.
    A shift that cannot be told from a difference between classes stays in the data.
    """
    values = cohort.layers[layer].values
    samples = cohort.samples.loc[values.index].assign(batch=cohort.batches).dropna(subset="label")
    sizes = samples.groupby("batch")["patient"].nunique()
    names = sizes.index[sizes >= FEWEST_PATIENTS]
    none = pd.DataFrame(index=values.columns, columns=names[:0], dtype=np.float32)
    if not KINDS[cohort.layers[layer].kind].levels or names.empty:
        return none
    classes = pd.get_dummies(samples["label"]).to_numpy(dtype=np.float32)
    members = (names.get_indexer(samples["batch"])[:, None] == np.arange(len(names))).astype(np.float32)
    left, design = (
        within_classes(values.loc[samples.index].to_numpy(), classes),
        within_classes(members, classes),
    )
    information, axes = np.linalg.eigh((design.T @ design).astype(float))
    information, axes = information[information > 1e-3], axes[:, information > 1e-3]
    freedom = len(samples) - classes.shape[1] - len(information)
    if not len(information) or freedom < 1:
        return none
    sums = axes.T @ (design.T @ left)
    between = (sums**2 / information[:, None]).sum(axis=0)
    noise = ((np.einsum("ij,ij->j", left, left) - between) / freedom).clip(min=1e-12)
    variance = ((between - len(information) * noise) / information.sum()).clip(min=0)
    variance *= q_values(fdtrc(len(information), freedom, between / len(information) / noise)) < CLEARLY
    shifts = axes @ (sums * variance / (variance * information[:, None] + noise))
    # Zero is the average patient's batch, which is the best guess for one that training never saw.
    shifts -= members.sum(axis=0) @ shifts / members.sum()
    return pd.DataFrame(shifts.T, values.columns, names, dtype=np.float32)


def without_shifts(values: pd.DataFrame, batches: pd.Series, shifts: pd.DataFrame) -> pd.DataFrame:
    """Each sample less the shift of its own batch, if that has one. `shifts` has the values' features."""
    places = shifts.columns.get_indexer(batches.reindex(values.index))
    if (places < 0).all():
        return values
    table = np.vstack([shifts.loc[values.columns].to_numpy().T, np.zeros(values.shape[1], np.float32)])
    return pd.DataFrame(values.to_numpy() - table[places], values.index, values.columns, copy=False)


def inseparable(cohort: Cohort) -> str:
    """A warning if some class cannot be told apart from its batches, and otherwise blank."""
    samples = cohort.samples.assign(batch=cohort.batches).dropna(subset=["label", "batch"])
    samples = samples.drop_duplicates(["patient", "batch"])
    if not 1 < samples["batch"].nunique() <= len(samples) / 2:
        return ""
    classes = pd.get_dummies(samples["label"], dtype=float)
    within = (classes - classes.groupby(samples["batch"]).transform("mean")).pow(2).sum()
    explained = 1 - within / (len(samples) - samples["batch"].nunique()) / classes.var()
    if not len(lost := explained.index[explained >= INSEPARABLE]):
        return ""
    return (
        f"Class and '{cohort.roles['batch']}' are so confounded that they cannot be told apart: hardly any "
        f"batch holds {a_few(lost.tolist(), 'or')} beside another class. The scores and the markers may be "
        "the batch's, and no correction can mend that. Measure some samples of each class in one batch."
    )


def within_classes(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each value less its class's mean. A gap is at that mean."""
    gaps = np.isnan(values)
    filled = np.where(gaps, np.float32(0), values)
    filled -= classes @ (classes.T @ filled / (classes.T @ (~gaps).astype(np.float32)).clip(min=1))
    filled[gaps] = 0
    return filled
