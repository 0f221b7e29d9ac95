"""The names of a subnetwork's nodes."""

import pandas as pd

from ..kinds import KINDS


def node_names(nodes: pd.DataFrame) -> pd.Series:
    """A distinct name for each node: its symbol, marked where it is a gene's methylation.

    Of features that share a symbol, one that bears it keeps it. Others take their own names, and if those
    are shared too, add their layer's.
    """
    marks = nodes["kind"].map({name: kind.mark for name, kind in KINDS.items()})
    linkable = nodes["kind"].isin([name for name, kind in KINDS.items() if kind.in_graph])
    names = nodes["symbol"].mask(marks != "", nodes["symbol"] + " (" + marks + ")")
    own = nodes["feature"].mask(marks != "", nodes["symbol"] + " (" + marks + " " + nodes["feature"] + ")")
    in_full = nodes["feature"] + " (" + nodes["layer"] + ")"
    retired = nodes["feature"].str.replace(r"\|.*", "", regex=True) != nodes["symbol"]
    for longer, rows in (own, retired), (own, True), (in_full, True):
        names = names.mask(names.where(linkable).duplicated(keep=False) & rows, longer)
    return names.where(linkable, in_full)
