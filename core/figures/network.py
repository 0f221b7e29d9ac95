"""The pictures of an explanatory subnetwork, a protein network, and drugs."""

import numpy as np
import pandas as pd

from ..common.wording import with_spread
from ..explain.subnetwork import Subnetwork
from ..kinds import KINDS, REGULATED, RELATIONS
from ..kinds.methylation import CPG_GENE
from ..kinds.mirna import MIRNA_GENE
from ..knowledge.gene_links import GENE_RELATIONS, INTERACTION, LOCUS
from .drawing import Drawing, Key, Stroke
from .style import DIRECTIONS, GREY, HIGH, LOW, text

MOST_PROTEINS, MOST_DRUGS = 50, 45
STROKES = {
    LOCUS: Stroke("#E0B000", opacity=0.45, width=8),
    INTERACTION: Stroke(GREY, (2, 3), 1),
    CPG_GENE: Stroke("#AA4499", opacity=0.9),
    MIRNA_GENE: Stroke("#009E73", (12, 3, 2, 3), 1),
}
SAME_GENE, UNSUPPORTED = Stroke("#44AA99", opacity=0.9), Stroke(GREY, (7, 6))
TITLES = {LOCUS: "Same locus", INTERACTION: "Proteins interact"} | {
    name: relation.title for name, relation in RELATIONS.items()
}
DRUG = "#009E73"


def network_drawing(subnetwork: Subnetwork, whose: str = "subtype") -> Drawing:
    """Shape by layer, colour by the level in the class, stroke by relation, width by importance."""
    nodes, edges = subnetwork.nodes, subnetwork.edges
    nodes = nodes.assign(
        label=nodes.index.str.removeprefix("hsa-"),
        shape=[KINDS[kind].shape for kind in nodes["kind"]],
        colour=np.where(nodes["level"] > 0, HIGH, LOW),
        bold=nodes["kind"].isin(REGULATED),
        hint=[
            f"{text(row.Index)} {text(row.name)}<br>{row.level:+.1f} SD from the cohort's mean"
            for row in nodes.itertuples()
        ],
    )
    hints = [
        f"{text(edge.source)} {'–' if edge.relation in GENE_RELATIONS else '→'} {text(edge.target)}"
        f"<br>From {edge.evidence}: {text(edge.database)}"
        f"<br>Partial correlation {edge.partial_correlation:+.2f}, q = {edge.q:.1g}"
        f"<br>Importance {with_spread(edge.score, edge.sd)}"
        + ("" if np.isnan(edge.stability) else f"; in the subnetwork of {edge.stability:.0%} of folds")
        for edge in edges.itertuples()
    ]
    strokes = [
        STROKES.get(edge.relation, SAME_GENE) if edge.supported else UNSUPPORTED
        for edge in edges.itertuples()
    ]
    names = edges["relation"].map(TITLES).where(edges["supported"], "Not supported")
    kinds = [kind for name, kind in KINDS.items() if (nodes["kind"] == name).any()]
    key: list[Key] = [
        (kind.title, (kind.shape, GREY)) for kind in sorted(kinds, key=lambda kind: not kind.regulated)
    ]
    key += [*_direction_key(["high", "low"], whose), *sorted(dict(zip(names, strokes, strict=True)).items())]
    weights = np.sqrt(edges["score"] / max(edges["score"].max(), 1e-12))
    return Drawing.laid_out(nodes, edges.assign(weight=weights, hint=hints, stroke=strokes), key)


def protein_drawing(links: pd.DataFrame, centralities: pd.DataFrame) -> Drawing:
    """The links among the most central proteins, coloured by their direction in the class."""
    nodes = centralities.head(MOST_PROTEINS).set_index("gene", drop=False)
    nodes = nodes.assign(
        label=nodes["gene"],
        shape=np.where(nodes["hub"], "hexagon", "circle"),
        colour=nodes["direction"].map(DIRECTIONS),
        bold=nodes["hub"],
        hint=nodes["degree"].map("{} links".format),
    )
    links = links[links["source"].isin(nodes.index) & links["target"].isin(nodes.index)]
    key: list[Key] = [("Hub", ("hexagon", GREY)), ("Other marker", ("circle", GREY))]
    return Drawing.laid_out(
        nodes,
        links.assign(weight=0, hint="", stroke=Stroke()),
        key + _direction_key(nodes["direction"].tolist()),
    )


def drug_drawing(drugs: pd.DataFrame) -> Drawing:
    """The genes take turns, each with its best-supported drugs."""
    rows = drugs.iloc[drugs.groupby("gene").cumcount().argsort(kind="stable")[:MOST_DRUGS]]
    edges = pd.DataFrame(
        {
            "source": "drug " + rows["drug"],
            "target": rows["gene"],
            "weight": 0.2,
            "stroke": Stroke(),
            "hint": rows["types"].fillna("").map(text),
        }
    )
    names = rows["drug"].str.capitalize()
    genes = {
        "label": rows["gene"],
        "shape": "hexagon",
        "colour": rows["direction"].map(DIRECTIONS),
        "bold": True,
        "hint": "",
    }
    compounds = {
        "label": names.str[:22],
        "shape": "square",
        "colour": DRUG,
        "bold": False,
        "hint": names.map(text),
    }
    nodes = pd.concat(
        [pd.DataFrame(genes).set_axis(edges["target"]), pd.DataFrame(compounds).set_axis(edges["source"])]
    )
    key: list[Key] = [("Hub gene", ("hexagon", GREY)), ("Drug", ("square", DRUG))]
    return Drawing.laid_out(
        nodes[~nodes.index.duplicated()], edges, key + _direction_key(rows["direction"].tolist())
    )


def _direction_key(directions: list[str], whose: str = "subtype") -> list[Key]:
    names = {"high": f"High in this {whose}", "low": "Low"}
    return [
        (name, ("circle", DIRECTIONS[direction]))
        for direction, name in names.items()
        if direction in directions
    ]
