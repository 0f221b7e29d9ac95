"""Finding a cohort's features by what a biologist would call them."""

import re

import pandas as pd

from ..knowledge.genes import genes_called
from ..knowledge.mirnas import match_mirnas
from .cohort import Cohort


def find_features(cohort: Cohort, wanted: str) -> pd.DataFrame:
    """The nodes that bear the name or an alias of it, marked `exact`, and then those that hold the text.

    A gene is found in each of its layers, expression first.
    """
    wanted, parts = wanted.strip(), []
    for name, layer in cohort.layers.items():
        nodes = cohort.graph.nodes[cohort.graph.nodes["layer"] == name]
        parts.append(nodes[layer.values.columns.get_indexer(nodes["feature"]) >= 0])
    nodes = pd.concat(parts).sort_values(
        "kind", key=lambda kinds: ~kinds.isin(["mrna", "mirna"]), kind="stable"
    )
    named = (nodes["feature"].str.upper() == wanted.upper()) | (nodes["symbol"].str.upper() == wanted.upper())
    # miR21 and mir 21 are miR-21.
    arms = match_mirnas([re.sub(r"(?i)(mir|let)[ _]?(?=\d)", r"\1-", wanted)])["mature_acc"]
    if len(arms):
        mirnas = match_mirnas(nodes.loc[nodes["kind"] == "mirna", "feature"].tolist())
        named |= (nodes["kind"] == "mirna") & nodes["feature"].isin(
            mirnas.loc[mirnas["mature_acc"].isin(arms), "feature"]
        )
    # An old name may be the very name of a feature, which then stands for its present gene too.
    genes = {*genes_called(wanted), *nodes.loc[named & nodes["matched"], "symbol"]}
    exact = named | nodes["symbol"].isin(genes)
    partly = (nodes["feature"] + " " + nodes["symbol"] + " " + nodes["name"]).str.contains(
        wanted, case=False, regex=False
    )
    return pd.concat(
        [nodes[exact].assign(exact=True), nodes[partly & ~exact].assign(exact=False)], ignore_index=True
    )
