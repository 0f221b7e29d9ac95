"""The pictures of an explanatory subnetwork, a protein network, and drugs."""

import numpy as np
import pandas as pd

from ..common.wording import with_spread
from ..explain.subnetwork import Subnetwork
from ..kinds import BOTH_WAYS, KINDS, REGULATED
from .drawing import Drawing
from .style import BLUE, GREY, HIGH, LOW, text

MOST_PROTEINS, MOST_DRUGS = 50, 45


def network_drawing(subnetwork: Subnetwork, high: str = "High in this subtype") -> Drawing:
    """Shape by layer, colour by the level in the class, width by importance."""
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
        f"{text(edge.source)} {'–' if edge.relation in BOTH_WAYS else '→'} {text(edge.target)}"
        f"<br>Source: {text(edge.database)}<br>Correlation in this cohort: {edge.correlation:+.2f}"
        f"<br>Importance {with_spread(edge.score, edge.sd)}; in the subnetwork of {edge.stability:.0%} of "
        "folds"
        for edge in edges.itertuples()
    ]
    kinds = [kind for name, kind in KINDS.items() if (nodes["kind"] == name).any()]
    key = [(kind.title, kind.shape, GREY) for kind in sorted(kinds, key=lambda kind: not kind.regulated)]
    edges = edges.assign(weight=np.sqrt(edges["score"] / max(edges["score"].max(), 1e-12)), hint=hints)
    return Drawing.laid_out(nodes, edges, [*key, (high, "circle", HIGH), ("Low", "circle", LOW)])


def protein_drawing(links: pd.DataFrame, centralities: pd.DataFrame) -> Drawing:
    """The links among the most central proteins."""
    nodes = centralities.head(MOST_PROTEINS).set_index("gene", drop=False)
    nodes = nodes.assign(
        label=nodes["gene"],
        shape="circle",
        colour=np.where(nodes["hub"], HIGH, GREY),
        bold=nodes["hub"],
        hint=nodes["degree"].map("{} links".format),
    )
    links = links[links["source"].isin(nodes.index) & links["target"].isin(nodes.index)].assign(
        weight=0.1, hint=""
    )
    return Drawing.laid_out(nodes, links, [("Hub", "circle", HIGH), ("Other marker", "circle", GREY)])


def drug_drawing(drugs: pd.DataFrame) -> Drawing:
    """The genes take turns, each with its best-supported drugs."""
    rows = drugs.iloc[drugs.groupby("gene").cumcount().argsort(kind="stable")[:MOST_DRUGS]]
    edges = pd.DataFrame(
        {
            "source": "drug " + rows["drug"],
            "target": rows["gene"],
            "weight": 0.2,
            "hint": rows["types"].fillna("").map(text),
        }
    )
    names = rows["drug"].str.capitalize()
    nodes = pd.concat(
        [
            pd.DataFrame(
                {"label": rows["gene"], "shape": "circle", "colour": HIGH, "bold": True, "hint": ""}
            ).set_axis(edges["target"]),
            pd.DataFrame(
                {
                    "label": names.str[:22],
                    "shape": "square",
                    "colour": BLUE,
                    "bold": False,
                    "hint": names.map(text),
                }
            ).set_axis(edges["source"]),
        ]
    )
    return Drawing.laid_out(
        nodes[~nodes.index.duplicated()], edges, [("Hub gene", "circle", HIGH), ("Drug", "square", BLUE)]
    )
