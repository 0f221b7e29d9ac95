"""Which features a list of genes keeps or leaves out."""

import re
from collections.abc import Sequence

import pandas as pd

from ..common.errors import InputError
from ..common.wording import counted, listing
from ..kinds.clinical import CLINICAL
from ..kinds.methylation import CPG_GENE
from ..kinds.mirna import MIRNA
from ..knowledge.genes import match_genes
from ..knowledge.mirnas import match_mirnas
from .graph import PriorGraph


def split_names(text: str) -> tuple[str, ...]:
    """The names in a list as people type or save one."""
    return tuple(dict.fromkeys(re.findall(r"""[^\s,;"']+""", text)))


def allowed_features(
    graph: PriorGraph, layers: Sequence[str], keep: Sequence[str], leave: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Rows of `layer, feature`, and notes. A gene stands for its mRNA, its methylation and its protein.

    A list to keep that names no miRNA leaves the miRNAs whole.
    """
    nodes = graph.nodes[graph.nodes["layer"].isin(layers)]
    allowed, notes = pd.Series(True, nodes.index), []
    for names, keeping in (keep, True), (leave, False):
        if not names:
            continue
        listed, unknown = listed_nodes(nodes, graph.edges, names)
        if not listed.any():
            raise InputError(f"No gene of the list is measured in these layers. It has {listing(names)}.")
        if unknown:
            notes.append(
                f"{counted(len(unknown), 'name(s) of the gene list [matches|match]')} no feature: "
                f"{listing(unknown, 20)}."
            )
        mirna = nodes["kind"] == MIRNA.name
        allowed &= listed | (mirna & ~listed[mirna].any()) if keeping else ~listed
    allowed |= nodes["kind"] == CLINICAL.name
    counts = allowed.groupby(nodes["layer"], sort=False).agg(["sum", "size"])
    notes += [
        f"The gene list leaves {kept:,} of the {size:,} features of '{layer}'."
        for layer, kept, size in counts.itertuples()
    ]
    if not allowed.any():
        raise InputError("The gene lists leave no feature to train on.")
    return nodes.loc[allowed, ["layer", "feature"]], notes


def listed_nodes(
    nodes: pd.DataFrame, edges: pd.DataFrame, names: Sequence[str]
) -> tuple[pd.Series, list[str]]:
    """Whether each node is named, and the names that match none."""
    rows, mirnas = nodes.reset_index(names="row"), nodes.loc[nodes["kind"] == MIRNA.name, "feature"].tolist()
    asked = pd.DataFrame({"asked": pd.Series(list(names), dtype="str")})
    by_name = asked.assign(key=asked["asked"].str.upper()).merge(rows.assign(key=rows["feature"].str.upper()))
    by_gene = match_genes(names).rename(columns={"feature": "asked"})[["asked", "symbol"]].merge(rows)
    by_arm = match_mirnas(names).rename(columns={"feature": "asked"}).merge(match_mirnas(mirnas)).merge(rows)
    found = pd.concat([by_name, by_gene, by_arm])
    # A promoter that two genes share bears the symbol of one.
    genes = found.rename(columns={"layer": "target_layer", "feature": "target"})[["target_layer", "target"]]
    promoters = edges[edges["relation"] == CPG_GENE].merge(genes)
    shared = rows.merge(promoters, left_on=["layer", "feature"], right_on=["source_layer", "source"])
    listed = nodes.index.isin([*found["row"], *shared["row"]])
    return pd.Series(listed, nodes.index), sorted(set(names) - set(found["asked"]))
