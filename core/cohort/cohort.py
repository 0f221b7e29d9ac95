"""A cohort: layers of measurements, a sheet of samples and the graph between the features."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import counted, listing
from ..kinds import KINDS
from .graph import PriorGraph, build_graph
from .report import Report


@dataclass(frozen=True, eq=False)
class Layer:
    """One assay. `values` has a row for each sample that was measured and a column per feature.

    `kind` is a key of `KINDS`. `recipe` holds what new data would have to go through to match: see
    docs/storage.md.
    """

    kind: str
    values: pd.DataFrame
    recipe: Mapping[str, Any] = field(default_factory=dict)

    @property
    def undetected_gaps(self) -> bool:
        """Whether a gap means that there was too little to detect."""
        return self.recipe.get("zeros") == "missing"


@dataclass(frozen=True, eq=False)
class Cohort:
    """Samples measured in one or more layers; any sample may lack some. Make one with `make_cohort`.

    `samples` is indexed by sample id, and its columns are `label` (missing where unknown),
    `patient` and any annotations. `roles` names those that hold the `batch` and the survival
    `time` and `event`. `report` says what was done to the data on the way in.
    """

    layers: Mapping[str, Layer]
    samples: pd.DataFrame
    graph: PriorGraph
    report: Report = field(default_factory=Report)
    roles: Mapping[str, str] = field(default_factory=dict)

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

    @property
    def batches(self) -> pd.Series:
        """Each sample's batch as text. It is missing where there is none."""
        if "batch" not in self.roles:
            return pd.Series(None, self.ids, dtype="str")
        return self.samples[self.roles["batch"]].astype("str")

    def without_batches(self) -> Self:
        """As if no column had been chosen as the batch."""
        return replace(self, roles={role: name for role, name in self.roles.items() if role != "batch"})

    def presence(self) -> pd.DataFrame:
        """Samples × layers: whether the sample was measured in the layer."""
        present = {name: _among(self.ids, layer.values.index) for name, layer in self.layers.items()}
        return pd.DataFrame(present, index=self.ids)

    def take(self, ids: Iterable[str]) -> Self:
        """These samples, in this order."""
        samples = self.samples.loc[list(ids)]
        layers = {
            name: replace(layer, values=layer.values[_among(layer.values.index, samples.index)])
            for name, layer in self.layers.items()
        }
        return replace(self, layers=layers, samples=samples)

    def labelled(self) -> Self:
        """The samples that have a label."""
        return self if self.labels.notna().all() else self.take(self.ids[self.labels.notna()])

    def measured(self, layers: Collection[str] = ()) -> Self:
        """The samples that have any of these layers, or any at all."""
        return self.take(self.ids[self.presence().filter(layers or self.layers).any(axis=1)])

    def with_features(self, features: Mapping[str, Collection[str]]) -> Self:
        """Only these features of these layers."""
        layers = {
            name: replace(layer, values=layer.values.loc[:, layer.values.columns.isin(features[name])])
            for name, layer in self.layers.items()
            if name in features
        }
        return replace(self, layers=layers)

    def without(self, layers: Collection[str]) -> Self:
        """The same samples, as if these layers had not been measured."""
        if unknown := [name for name in layers if name not in self.layers]:
            raise InputError(f"There is no layer {listing(unknown)}. The layers are {listing(self.layers)}.")
        return replace(
            self, layers={name: layer for name, layer in self.layers.items() if name not in layers}
        )


def make_cohort(
    layers: Mapping[str, Layer],
    samples: pd.DataFrame | None = None,
    report: Report | None = None,
    graph: PriorGraph | None = None,
    roles: Mapping[str, str] | None = None,
) -> Cohort:
    """Check clean tables and line them up by sample id. Without a graph, build one from the names.

    `samples` is indexed by sample id and may have the columns `label` and `patient`. Samples of
    one patient always share a fold.
    """
    if not layers:
        raise InputError("A cohort needs at least one layer.")
    report = Report() if report is None else report.copy()
    checked = {name: _checked(name, layer, report) for name, layer in layers.items()}
    measured = sorted({sample for layer in checked.values() for sample in layer.values.index.tolist()})
    sheet = _sheet(pd.DataFrame() if samples is None else samples, measured, report)
    graph = graph or build_graph(
        {key: (each.kind, each.values.columns.tolist()) for key, each in checked.items()}
    )
    for name, layer in checked.items():
        report.count(
            "kept", name, "sample(s) [lacks|lack] this layer", sheet.index.difference(layer.values.index)
        )
        nodes = graph.nodes[graph.nodes["layer"] == name]
        if KINDS[layer.kind].in_graph:
            unmatched = nodes.loc[~nodes["matched"], "feature"]
            report.count("unmatched", name, "feature(s) [is|are] tied to no known gene or miRNA", unmatched)
    return Cohort(checked, sheet, graph, report, roles or {})


def _among(ids: pd.Index, others: pd.Index) -> np.ndarray:
    """`ids.isin(others)`, which for text is many times slower."""
    return others.get_indexer(ids) >= 0


def _checked(name: str, layer: Layer, report: Report) -> Layer:
    if layer.kind not in KINDS:
        raise InputError(f"The kind of layer '{name}' must be one of {listing(KINDS)}.")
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
    report.count(
        "dropped",
        name,
        "sample(s) [has|have] no value, and [counts|count] as lacking the layer",
        samples[empty],
    )
    if gaps := np.count_nonzero(blank) - empty.sum() * len(features):
        filling = (
            "a value below the mean, as not detected," if layer.undetected_gaps else "the feature's mean"
        )
        report.add(
            "kept", name, f"{counted(gaps, 'missing value(s) [takes|take]')} {filling} in each training fold"
        )
    table = pd.DataFrame(numbers, samples, features, copy=False)
    return replace(layer, values=(table[~empty] if empty.any() else table).sort_index())


def _sheet(samples: pd.DataFrame, measured: list[str], report: Report) -> pd.DataFrame:
    sheet = samples.set_axis(_names(samples.index, "The sheet of samples repeats the sample"))
    report.count("dropped", "labels", "sample(s) [is|are] in no layer", sheet.index.difference(measured))
    # As text before any row is added, or the gaps would turn the label 1 into 1.0.
    roles = sheet.reindex(columns=["label", "patient"]).astype("str").replace("", None)
    sheet = sheet.assign(label=roles["label"], patient=roles["patient"])
    sheet = sheet.reindex(pd.Index(measured, name="sample"))
    sheet["patient"] = sheet["patient"].fillna(sheet.index.to_series())
    unlabelled = sheet.index[sheet["label"].isna()]
    report.count("kept", "labels", "sample(s) [has|have] no label and [is|are] not trained on", unlabelled)
    return sheet


def _names(index: pd.Index, complaint: str) -> pd.Index:
    names = index.astype("str")
    if names.has_duplicates:
        raise InputError(f"{complaint} {listing(names[names.duplicated()].unique())}.")
    return names
