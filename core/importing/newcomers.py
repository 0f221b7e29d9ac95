"""Read new patients' files into the features and the scale of a layer that a model was trained on."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..cohort.clinical import encoded
from ..cohort.cohort import Cohort, Layer, make_cohort
from ..cohort.graph import PriorGraph
from ..cohort.report import Report
from ..common.errors import InputError
from ..common.settings import check_settings
from ..common.wording import listing
from ..kinds import KINDS
from ..kinds.kind import Kind
from ..kinds.protein import PROTEIN, PROTEIN_GROUP
from .grid import Grid, Sheet
from .reading import read_layer, read_sheets
from .request import AUTO, FEATURES_IN_ROWS, SAMPLES_IN_ROWS, LayerRequest
from .steps import labels, scales
from .steps.feature_names import ENTREZ, PROBES, numbers_are
from .steps.features import usable_features
from .steps.ids import SampleId, some
from .steps.matrix import Matrix
from .steps.measurements import measurements
from .steps.orientation import with_ids
from .steps.probes import average
from .steps.samples import choose_samples, join_sheets, possible_ids, short_names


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
    by_rank: bool = False,
    read: Callable[[LayerRequest], Grid] = read_layer,
) -> Cohort:
    """Each layer has the template's features that its file holds, and has been through the template's recipe.

    With `own_scale` the files are from another platform, so their scale is worked out afresh. With `by_rank`
    it does not matter, since no change of scale changes a rank.
    """
    report, known, names = Report(), possible_ids(sheets), {name.casefold(): name for name in templates}
    if unknown := [request.name for request in requests if request.name.casefold() not in names]:
        raise InputError(
            f"The model has no layer {listing(unknown)}. Its layers are {listing(templates, 20)}."
        )
    asked, matrices, clinical = {}, {}, {}
    for request in requests:
        check_settings(request)
        name = names[request.name.casefold()]
        if "columns" in templates[name].recipe:
            clinical[name] = request
            continue
        asked[name] = replace(request, name=name, alone=True)
        if by_rank and request.scale == AUTO and KINDS[templates[name].kind].levels:
            asked[name] = replace(asked[name], scale="as-is")
        matrices[name] = _matrix(
            read(asked[name]), asked[name], templates[name], known, len(requests), report
        )
    layers: dict[str, Layer] = {}
    ids: dict[str, tuple[SampleId, str]] = {}
    for name, short in short_names(matrices, known).items():
        kept = choose_samples(matrices[name], short, True, name, report)
        rows = [ids.setdefault(sample.key, (sample, text))[1] for sample, text in kept.values()]
        table = _replayed(matrices[name], asked[name], templates[name], own_scale, report)
        layers[name] = Layer(
            templates[name].kind, table.iloc[list(kept)].set_axis(rows), templates[name].recipe
        )
    samples = pd.DataFrame(index=[text for _, text in ids.values()])
    if len(layers) > 1 and len(ids) == sum(len(layer.values) for layer in layers.values()):
        shown = "; ".join(f"'{name}' has {listing(layer.values.index, 2)}" for name, layer in layers.items())
        report.add("unmatched", "samples", f"No sample is in two layers, so each is called from one: {shown}")
    shown = f"the measurements have {listing(samples.index, 3)}"
    measured = {key: sample for key, (sample, _) in ids.items()}
    for name, request in clinical.items():
        if not measured:
            raise InputError(f"The layer '{name}' is matched to the samples of another layer. Give one too.")
        cells = join_sheets(read_sheets(request.files, request.part), measured, shown, report).cells
        recipe = templates[name].recipe
        layers[name] = Layer(
            templates[name].kind, encoded(cells.set_axis(samples.index), recipe["columns"], report), recipe
        )
    if sheets:
        joined = join_sheets(sheets, measured, shown, report)
        column = labels.label_column(joined.cells, label_column)
        if conflicts := joined.conflicts.get(column):
            raise InputError(
                f"The labels give {listing(conflicts)} more than one '{column}'. Keep one row for each."
            )
        samples["label"] = labels.respelt(joined.cells[column], "class name(s)", report).array
    nodes = pd.DataFrame({"layer": [], "feature": [], "matched": pd.Series(dtype=bool)})
    cohort = make_cohort(layers, samples, graph=PriorGraph(nodes, pd.DataFrame()))
    return replace(cohort, report=report)


def pair_features(
    given: Sequence[str], wanted: Sequence[str], kind: str, *, by_identifier: bool = True
) -> pd.DataFrame:
    """Rows of `column, feature`: places among the given names, by name or else by protein, gene or miRNA."""
    theirs = pd.DataFrame({"column": range(len(given)), "name": pd.Series(list(given), dtype="str")})
    ours, pairs = pd.Series(list(wanted), dtype="str", name="feature").to_frame(), []
    keys: list[Callable[[pd.Series], pd.DataFrame]] = [_as_written, _in_capitals, _accessions]
    if by_identifier:
        keys.append(partial(_identifiers, KINDS[kind]))
    for key in keys:
        found = theirs.merge(key(theirs["name"]), on="name").merge(
            key(ours["feature"]).rename(columns={"name": "feature"})
        )
        pairs.append(found[["column", "feature"]].drop_duplicates())
        ours = ours[~ours.set_index("feature").index.isin(found["feature"].to_numpy())]
        # A gene may have several proteins, and one that is paired already does not stand for another.
        if kind == PROTEIN.name:
            theirs = theirs[~theirs["column"].isin(found["column"])]
        if ours.empty:
            break
    return pd.concat(pairs).sort_values(["feature", "column"])


def _accessions(names: pd.Series) -> pd.DataFrame:
    """Another search groups proteins otherwise, so a group goes by the accession that leads it."""
    found = {name: group[1].upper() for name in names.unique() if (group := PROTEIN_GROUP.fullmatch(name))}
    return pd.DataFrame({"name": list(found), "key": list(found.values())}, dtype="str")


def _as_written(names: pd.Series) -> pd.DataFrame:
    return pd.DataFrame({"name": names, "key": names}).drop_duplicates()


def _in_capitals(names: pd.Series) -> pd.DataFrame:
    return _as_written(names).assign(
        key=lambda rows: rows["key"].str.normalize("NFC").str.upper().str.replace(r"[._ ]", "-", regex=True)
    )


def _identifiers(kind: Kind, names: pd.Series) -> pd.DataFrame:
    return kind.match(names.unique().tolist())[["feature", kind.identifier]].set_axis(["name", "key"], axis=1)


def _matrix(
    grid: Grid, request: LayerRequest, template: Template, known: Collection[str], layers: int, report: Report
) -> Matrix:
    """The features are on the side that bears the template's. Only a lone layer's rows may lack ids."""
    clusters = template.recipe.get("clusters", {})
    wanted = [*template.features, *(probe for members in clusters.values() for probe in members)]

    def hits(names: list[str]) -> float:
        sample = some(names, 2000)
        # Patients' numbers are some genes' ids too, so numbers count only if that is no accident.
        by_chance = numbers_are(sample, "") == PROBES and request.numbered != ENTREZ
        pairs = pair_features(sample, wanted, template.kind, by_identifier=not by_chance)
        count = pairs["column"].nunique() * len(names) / max(1, len(sample))
        return 0 if by_chance and 2 * count <= len(template.features) else count

    orientation = request.orientation if request.orientation != AUTO else grid.stated.orientation
    if not orientation:
        in_rows = max((hits(cells.tolist()) for _, cells in grid.text.items()), default=-1)
        orientation = FEATURES_IN_ROWS if in_rows >= hits(grid.columns) else SAMPLES_IN_ROWS
    request = replace(request, orientation=orientation)
    if orientation == SAMPLES_IN_ROWS and layers == 1 and not known:
        grid, request = with_ids(grid, request)
    if template.recipe.get("numbered") and request.numbered == AUTO:
        request = replace(request, numbered=PROBES)
    return measurements(grid, request, known, report, trained_on=template.features)


def _recipe(
    matrix: Matrix,
    values: np.ndarray,
    request: LayerRequest,
    template: Template,
    own_scale: bool,
    report: Report,
) -> dict[str, Any]:
    """The template's recipe, with what the user or the file's format says in place of its own."""
    trained = template.recipe.get("scale", "as-is")
    stated = scales.stated_scale(matrix)
    if request.scale != AUTO:
        scale, source = request.scale, "as asked"
    elif stated and (own_scale or stated != "controls" or trained == "controls"):
        scale, source = stated, "by its format"
    elif own_scale:
        scale, source = (
            scales.find_scale(scales.measure_extent(values), template.kind, matrix.file, request.name),
            "worked out",
        )
    else:
        scale, source = trained, "as in training"
    report.add("read", request.name, f"Its scale was taken to be {scale} ({source})")
    asked = {
        name: value for name, value in (("blanks", request.blanks), ("zeros", request.zeros)) if value != AUTO
    }
    return {**template.recipe, "scale": scale, **asked}


def _replayed(
    matrix: Matrix, request: LayerRequest, template: Template, own_scale: bool, report: Report
) -> pd.DataFrame:
    """No sample's result depends on another's, so features with one identifier are averaged."""
    name, recipe = request.name, template.recipe
    features, usable = usable_features(matrix.features, template.kind, (), name, report)
    values = matrix.values[:, usable] if len(usable) < len(matrix.features) else matrix.values
    if np.isnan(values).all() and not matrix.stated.sparse:
        raise InputError(
            f"{matrix.file} has no values: every cell is blank. Check that it is the right file."
        )
    values = scales.follow_recipe(
        matrix,
        values,
        template.kind,
        _recipe(matrix, values, request, template, own_scale, report),
        name,
        report,
    )
    by_identifier = not (matrix.numbered or recipe.get("numbered"))
    pairs = pair_features(features.tolist(), template.features, template.kind, by_identifier=by_identifier)
    if pairs.empty and matrix.genes is not None:
        pairs = pair_features(matrix.genes.iloc[usable].fillna("").tolist(), template.features, template.kind)
    if matrix.stated.sparse:
        listed = pd.DataFrame(values.T[pairs["column"]]).groupby(pairs["feature"].to_numpy()).max()
        return listed.reindex(template.features, fill_value=0).T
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
