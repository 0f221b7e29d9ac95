"""The edges between the layers' features: built from their names, or from the user's own lists."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from ...cohort.graph import EDGE_KEY, PriorGraph, build_graph
from ...cohort.report import Report
from ...common.errors import InputError
from ...common.wording import counted
from ...kinds import KINDS, REGULATED
from ...kinds.methylation import PROBE
from ...kinds.mirna import MIRNA_GENE
from ..grid import Sheet
from ..request import ImportRequest
from .feature_names import share_of
from .layers import Built


def link_features(
    built: Mapping[str, Built], sheets: Sequence[Sheet], request: ImportRequest, report: Report
) -> PriorGraph:
    """The cohort's graph. `sheets` are the user's own lists of edges."""
    probes = {name: each.probes for name, each in built.items() if each.probes}
    graph = build_graph(
        {name: (each.layer.kind, each.layer.values.columns.tolist()) for name, each in built.items()},
        {name: each.loci for name, each in built.items() if each.loci is not None},
        request.targets,
    )
    graph = with_own_edges(graph, sheets, {name: found.nodes for name, found in probes.items()}, report)
    for row in graph.report().itertuples():
        if row.layer not in probes:
            report.stage(row.layer, "With a known identifier", row.matched)
        report.stage(row.layer, "With an edge in this cohort", row.linked, row.edges)
    if graph.edges.empty:
        report.add(
            "unmatched",
            "graph",
            "No edge links one layer to another, so GCOA-Net can pass messages only between genes",
        )
    return graph


def with_own_edges(
    graph: PriorGraph, sheets: Sequence[Sheet], probes: Mapping[str, pd.Series], report: Report
) -> PriorGraph:
    """Put the lists' edges in place of the built ones, for each layer of regulators that they cover.

    `probes` maps a methylation layer's probes to its features.
    """
    if not sheets:
        return graph
    own = pd.concat([_read(sheet, graph, probes, report) for sheet in sheets]).drop_duplicates(EDGE_KEY)
    built = graph.edges[~graph.edges["source_layer"].isin(own["source_layer"])]
    linked = pd.MultiIndex.from_frame(graph.nodes[["layer", "feature"]]).isin(
        [pair for end in ("source", "target") for pair in zip(own[f"{end}_layer"], own[end], strict=True)]
    )
    edges = pd.concat([built, own]).astype("str").sort_values(EDGE_KEY, ignore_index=True)
    return replace(graph, nodes=graph.nodes.assign(matched=graph.nodes["matched"] | linked), edges=edges)


def _read(sheet: Sheet, graph: PriorGraph, probes: Mapping[str, pd.Series], report: Report) -> pd.DataFrame:
    # The header counts as a row, for a list that has none. As a header it matches nothing.
    cells = pd.concat([pd.DataFrame([sheet.header], [-1], dtype="str"), sheet.cells])
    kinds = graph.nodes.groupby("layer", sort=False)["kind"].first()

    def ends(layer: str, places: list[int]) -> tuple[int, pd.DataFrame]:
        """The first of these columns that names about the most of a layer's features, and its rows'."""
        features = graph.nodes.loc[graph.nodes["layer"] == layer, "feature"]
        found = {place: _resolve(cells[place], features, kinds[layer], probes.get(layer)) for place in places}
        counts = {place: rows["row"].nunique() for place, rows in found.items()}
        best = next(place for place in places if counts[place] >= 0.5 * max(counts.values()))
        return best, found[best]

    # Where both ends are genes, the target is the column that says so, or else the later one.
    order = sorted(
        cells.columns,
        key=lambda place: (not sheet.header[place].lower().startswith(("target", "gene")), -place),
    )
    edges = []
    for target_layer in kinds.index[kinds.isin(REGULATED)]:
        place, targets = ends(target_layer, order)
        for layer, kind in kinds.items():
            if (relation := KINDS[kind].relation) is None or not relation.listed or len(order) < 2:
                continue
            rest = sorted(
                set(order) - {place}, key=lambda other: (sheet.header[other].lower() != "source", other)
            )
            pairs = ends(layer, rest)[1].merge(targets.rename(columns={"feature": "target"}))
            names = {"relation": relation.name, "source_layer": layer, "target_layer": target_layer}
            edges.append(pairs.rename(columns={"feature": "source"}).assign(**names, database=sheet.name))
    if not any(map(len, edges)):
        raise InputError(
            f"No row of {sheet.name} links a measured miRNA or methylation feature to a measured gene. It "
            "needs a column of regulators and a column of genes, named as in the layers."
        )
    found = pd.concat(edges, ignore_index=True)
    # MIR21 names both a miRNA and the methylation of its gene. It means what most of the list does.
    support = (
        found["relation"].map(found.groupby("relation")["row"].nunique())
        + (found["relation"] == MIRNA_GENE) / 2
    )
    found = found[support == support.groupby(found["row"].to_numpy()).transform("max")]
    report.add(
        "read",
        "graph",
        f"{sheet.name} gave {counted(len(found.drop_duplicates(EDGE_KEY)), 'edge(s)')}, in place of built "
        "ones",
    )
    unused = sheet.cells[~sheet.cells.index.isin(found["row"])].to_numpy()
    report.count(
        "unmatched",
        "graph",
        f"row(s) of {sheet.name} [names|name] a feature that is absent",
        map(" ".join, unused),
    )
    return found[[*EDGE_KEY, "database"]]


def _resolve(names: pd.Series, features: pd.Series, kind: str, probes: pd.Series | None) -> pd.DataFrame:
    """Rows of `row, feature`: by the same name or probe, or else by the same gene or mature miRNA."""
    rows = pd.DataFrame({"row": names.index, "name": names.array})
    lookup = pd.DataFrame({"name": features, "feature": features})
    if probes is not None:
        lookup = pd.concat(
            [lookup, pd.DataFrame({"name": probes.index, "feature": probes.array})]
        ).drop_duplicates()
    exact = rows.merge(lookup)
    # A number of one or two digits is a weight or a flag, and no gene.
    rest = rows[~rows["row"].isin(exact["row"]) & ~rows["name"].str.fullmatch(r"\d\d?")]
    for other in KINDS.values():  # hsa-mir-21 is a miRNA, and never the methylation of its gene.
        if other.feature_names and other.name != kind:
            rest = rest[~rest["name"].str.fullmatch(other.feature_names.pattern, case=False)]
    if probes is not None or rest.empty or share_of(PROBE, rest["name"].tolist()) > 0.5:
        return exact[["row", "feature"]]
    match, key = KINDS[kind].match, KINDS[kind].identifier
    theirs = match(rest["name"].unique().tolist())[["feature", key]].rename(columns={"feature": "name"})
    same = rest.merge(theirs).merge(match(features.tolist())[["feature", key]], on=key)
    return pd.concat([exact, same])[["row", "feature"]].drop_duplicates()
