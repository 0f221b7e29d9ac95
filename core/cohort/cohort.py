"""A cohort: layers of measurements, a sheet of samples and the graph between the features."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self, get_args

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..knowledge.graph import Kind, PriorGraph, build_graph


@dataclass(frozen=True, eq=False)
class Layer:
    """One assay. `values` has a row for each sample that was measured and a column per feature."""

    kind: Kind
    values: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Cohort:
    """Samples measured in one or more layers; any sample may lack some. Make one with `make_cohort`.

    `samples` is indexed by sample id, and its columns are `label` (missing where unknown),
    `patient` and any annotations. `notes` say what was done to the data on the way in.
    """

    layers: Mapping[str, Layer]
    samples: pd.DataFrame
    graph: PriorGraph
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def ids(self) -> pd.Index:
        return self.samples.index

    @property
    def labels(self) -> pd.Series:
        return self.samples["label"]

    @property
    def classes(self) -> list[str]:
        return sorted(self.labels.dropna().unique())

    def presence(self) -> pd.DataFrame:
        """Samples × layers: whether the sample was measured in the layer."""
        present = {name: self.ids.isin(layer.values.index) for name, layer in self.layers.items()}
        return pd.DataFrame(present, index=self.ids)

    def take(self, ids: Iterable[str]) -> Self:
        """These samples, in this order."""
        samples = self.samples.loc[list(ids)]
        layers = {
            name: replace(layer, values=layer.values[layer.values.index.isin(samples.index)])
            for name, layer in self.layers.items()
        }
        return replace(self, layers=layers, samples=samples)

    def labelled(self) -> Self:
        """The samples that have a label."""
        return self if self.labels.notna().all() else self.take(self.ids[self.labels.notna()])

    def without(self, layers: Collection[str]) -> Self:
        """The same samples, as if these layers had not been measured."""
        if unknown := [name for name in layers if name not in self.layers]:
            raise InputError(f"There is no layer {listing(unknown)}. The layers are {listing(self.layers)}.")
        return replace(
            self, layers={name: layer for name, layer in self.layers.items() if name not in layers}
        )


def make_cohort(
    layers: Mapping[str, Layer], samples: pd.DataFrame | None = None, notes: Iterable[str] = ()
) -> Cohort:
    """Check clean tables, line them up by sample id and build their graph.

    `samples` is indexed by sample id and may have the columns `label` and `patient`. Samples of
    one patient always share a fold.
    """
    if not layers:
        raise InputError("A cohort needs at least one layer.")
    notes = list(notes)
    checked = {name: _checked(name, layer, notes) for name, layer in layers.items()}
    measured = sorted({sample for layer in checked.values() for sample in layer.values.index})
    sheet = _sheet(pd.DataFrame() if samples is None else samples, measured, notes)
    graph = build_graph({name: (layer.kind, list(layer.values.columns)) for name, layer in checked.items()})
    for name, layer in checked.items():
        if lacking := len(sheet) - len(layer.values):
            notes.append(f"{lacking:,} sample(s) lack the layer '{name}' and were kept.")
        nodes = graph.nodes[graph.nodes["layer"] == name]
        if layer.kind != "other" and len(unmatched := nodes.loc[~nodes["matched"], "feature"]):
            notes.append(
                f"{len(unmatched):,} feature(s) of '{name}' match no single known identifier, so they are "
                f"used without edges: {listing(unmatched)}."
            )
    return Cohort(checked, sheet, graph, tuple(notes))


def _checked(name: str, layer: Layer, notes: list[str]) -> Layer:
    if layer.kind not in get_args(Kind):
        raise InputError(f"The kind of layer '{name}' must be one of {listing(get_args(Kind))}.")
    values = layer.values
    samples = _names(values.index, f"The layer '{name}' repeats the sample").rename("sample")
    features = _names(values.columns, f"The layer '{name}' repeats the feature").rename(None)
    try:
        numbers = values.to_numpy(dtype=np.float32, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The layer '{name}' holds a value that is not a number ({error}).") from error
    if (infinite := np.isinf(numbers).any(axis=0)).any():
        raise InputError(f"The layer '{name}' has infinite values in {listing(features[infinite])}.")
    blank = np.isnan(numbers)
    empty = blank.all(axis=1)
    if empty.all():
        raise InputError(f"The layer '{name}' holds no values.")
    if empty.any():
        notes.append(f"Samples with no value in '{name}' count as lacking it: {listing(samples[empty])}.")
    if gaps := blank[~empty].sum():
        notes.append(f"{gaps:,} missing value(s) in '{name}' take the feature's mean in each training fold.")
    return Layer(layer.kind, pd.DataFrame(numbers, samples, features)[~empty].sort_index())


def _sheet(samples: pd.DataFrame, measured: list[str], notes: list[str]) -> pd.DataFrame:
    sheet = samples.set_axis(_names(samples.index, "The sheet of samples repeats the sample"))
    if len(unmeasured := sheet.index.difference(measured)):
        notes.append(
            f"{len(unmeasured):,} sample(s) are in no layer and were left out: {listing(unmeasured)}."
        )
    # As text before any row is added, or the gaps would turn the label 1 into 1.0.
    roles = sheet.reindex(columns=["label", "patient"]).astype("str").replace("", None)
    sheet = sheet.assign(label=roles["label"], patient=roles["patient"])
    sheet = sheet.reindex(pd.Index(measured, name="sample"))
    sheet["patient"] = sheet["patient"].fillna(sheet.index.to_series())
    if len(unlabelled := sheet.index[sheet["label"].isna()]):
        notes.append(
            f"{len(unlabelled):,} sample(s) have no label and are not trained on: {listing(unlabelled)}."
        )
    return sheet


def _names(index: pd.Index, complaint: str) -> pd.Index:
    names = index.astype("str")
    if names.has_duplicates:
        raise InputError(f"{complaint} {listing(names[names.duplicated()].unique())}.")
    return names
