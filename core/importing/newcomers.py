"""Read new patients' files into the features and the scale of a layer that a model was trained on."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..cohort.cohort import Cohort, Layer, make_cohort
from ..cohort.graph import PriorGraph
from ..cohort.report import Report
from ..common.errors import InputError
from ..common.settings import check_settings
from ..common.wording import listing
from ..kinds import KINDS
from ..kinds.kind import Kind
from .grid import Grid, Sheet
from .reading import read_layer
from .request import AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, LayerRequest
from .steps import labels, scales
from .steps.features import usable_features
from .steps.ids import SampleId
from .steps.orientation import Matrix, orient, some
from .steps.probes import average
from .steps.samples import choose_samples, join_sheets, possible_ids


@dataclass(frozen=True, eq=False)
class Template:
    """What a training layer looked like, without its values."""

    kind: str
    features: Sequence[str]
    recipe: Mapping[str, Any]


def read_newcomers(
    requests: Sequence[LayerRequest],
    templates: Mapping[str, Template],
    sheets: Sequence[Sheet] = (),
    label_column: str = "",
    *,
    own_scale: bool = False,
    read: Callable[[LayerRequest], Grid] = read_layer,
) -> Cohort:
    """Each layer has the template's features that its file holds, and has been through the template's recipe.

    With `own_scale` the files are from another platform, so their scale is worked out afresh.
    """
    report, known, names = Report(), possible_ids(sheets), {name.casefold(): name for name in templates}
    if unknown := [request.name for request in requests if request.name.casefold() not in names]:
        raise InputError(
            f"The model has no layer {listing(unknown)}. Its layers are {listing(templates, 20)}."
        )
    layers: dict[str, Layer] = {}
    ids: dict[str, tuple[SampleId, str]] = {}
    for request in requests:
        check_settings(request)
        template = templates[name := names[request.name.casefold()]]
        matrix = _oriented(
            read(replace(request, alone=True)), replace(request, name=name), template, known, report
        )
        kept = choose_samples(matrix, known, True, name, report)
        rows = [ids.setdefault(sample.key, (sample, text))[1] for sample, text in kept.values()]
        table = _replayed(matrix, replace(request, name=name), template, own_scale, report)
        layers[name] = Layer(template.kind, table.iloc[list(kept)].set_axis(rows))
    samples = pd.DataFrame(index=[text for _, text in ids.values()])
    if sheets:
        shown = f"the measurements have {listing(samples.index, 3)}"
        joined = join_sheets(sheets, {key: sample for key, (sample, _) in ids.items()}, shown, report)
        column = labels.label_column(joined.cells, label_column)
        if conflicts := joined.conflicts.get(column):
            raise InputError(
                f"The labels give {listing(conflicts)} more than one '{column}'. Keep one row for each."
            )
        samples["label"] = joined.cells[column].array
    nodes = pd.DataFrame({"layer": [], "feature": [], "matched": pd.Series(dtype=bool)})
    cohort = make_cohort(layers, samples, graph=PriorGraph(nodes, pd.DataFrame()))
    return replace(cohort, report=report)


def pair_features(given: Sequence[str], wanted: Sequence[str], kind: str) -> pd.DataFrame:
    """Rows of `column, feature`: places among the given names, by name or else by gene or mature miRNA."""
    theirs = pd.DataFrame({"column": range(len(given)), "name": pd.Series(list(given), dtype="str")})
    ours, pairs = pd.Series(list(wanted), dtype="str", name="feature").to_frame(), []
    for key in _as_written, _in_capitals, partial(_identifiers, KINDS[kind]):
        found = theirs.merge(key(theirs["name"]), on="name").merge(
            key(ours["feature"]).rename(columns={"name": "feature"})
        )
        pairs.append(found[["column", "feature"]].drop_duplicates())
        ours = ours[~ours.set_index("feature").index.isin(found["feature"].to_numpy())]
        if ours.empty:
            break
    return pd.concat(pairs).sort_values(["feature", "column"])


def _as_written(names: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"name": names, "key": names}).drop_duplicates()


def _in_capitals(names: pd.Series) -> pd.DataFrame:
    return _as_written(names).assign(
        key=lambda rows: rows["key"].str.upper().str.replace(r"[._ ]", "-", regex=True)
    )


def _identifiers(kind: Kind, names: pd.Series) -> pd.DataFrame:
    return kind.match(names.unique().tolist())[["feature", kind.identifier]].set_axis(["name", "key"], axis=1)


def _oriented(
    grid: Grid, request: LayerRequest, template: Template, known: Collection[str], report: Report
) -> Matrix:
    """The features are on the side that bears the template's."""
    wanted = [
        *template.features,
        *(probe for members in template.recipe.get("clusters", {}).values() for probe in members),
    ]

    def hits(names: list[str]) -> float:
        sample = some(names, 2000)
        return pair_features(sample, wanted, template.kind)["column"].nunique() * len(names) / len(sample)

    if request.orientation == AUTO:
        in_rows = max(hits(cells.tolist()) for _, cells in grid.text.items())
        request = replace(
            request, orientation=FEATURES_IN_ROWS if in_rows >= hits(grid.columns) else SAMPLES_IN_ROWS
        )
    return orient(grid, request, known, report)


def _replayed(
    matrix: Matrix, request: LayerRequest, template: Template, own_scale: bool, report: Report
) -> pd.DataFrame:
    """No sample's result depends on another's, so features with one identifier are averaged."""
    name, recipe = request.name, template.recipe
    features, usable = usable_features(matrix.features, template.kind, (), name, report)
    values = matrix.values[:, usable] if len(usable) < len(matrix.features) else matrix.values
    scale, source = request.scale, "as asked"
    if scale == AUTO and own_scale:
        scale, source = scales.find_scale(values, template.kind, matrix.file, name), "worked out"
    elif scale == AUTO:
        scale, source = recipe.get("scale", "as-is"), "as in training"
    report.add("read", name, f"Its scale was taken to be {scale} ({source})")
    if (recipe.get("blanks") if request.blanks == AUTO else request.blanks) == "zero":
        values = scales.fill_blanks(values, name, report)
    if scale in scales.TRANSFORMS:
        values = scales.transform(values, scale, matrix.file)
        report.add("transformed", name, scales.TRANSFORMS[scale])
    pairs = pair_features(features.tolist(), template.features, template.kind)
    members = {probe: cluster for cluster, probes in recipe.get("clusters", {}).items() for probe in probes}
    if members:
        probes = pair_features(features.tolist(), list(members), template.kind)
        pairs = pd.concat([pairs, probes.assign(feature=probes["feature"].map(members))]).sort_values(
            ["feature", "column"]
        )
    if pairs.empty:
        raise InputError(
            f"{matrix.file} has none of the features of '{name}'. It names {listing(matrix.features, 3)}, "
            f"and the model {listing(template.features, 3)}. Check that it is the right assay."
        )
    groups, found = pd.factorize(pairs["feature"])
    report.add("read", name, f"It has {len(found):,} of the {len(template.features):,} training features")
    if not members:
        report.count(
            "merged", name, "feature(s) [is|are] the mean of several rows", found[np.bincount(groups) > 1]
        )
    return pd.DataFrame(average(values, pairs["column"].to_numpy(), groups), columns=found)
