"""Sentences about markers, subnetworks, pathways and drugs. They are text, not Markdown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..common.wording import counted, joined
from ..evaluation.comparison import LEVEL
from ..explain.biomarkers import WHOLE_COHORT
from ..explain.subnetwork import Subnetwork
from ..models.registry import title
from ..results.contrasts import REST

STABLE = 0.8


def markers(model: str, subtype: str, layer: str, ranked: pd.DataFrame) -> str:
    """From the ranking of one class and layer."""
    top = ranked[ranked["score"] > 0].head(10)
    subtype = "the subtypes" if subtype == WHOLE_COHORT else subtype
    if top.empty:
        return f"{title(model)} draws no evidence for {subtype} from {layer}."
    names = [f"{row.symbol} ({row.direction})".removesuffix(" (varies)") for row in top.head(3).itertuples()]
    stable = (top["stability"] >= STABLE).sum()
    return (
        f"In the {layer} layer, {title(model)} recognises {subtype} chiefly by {joined(names)}. Of its top "
        f"{len(top)} markers, {stable} stay near the top in at least {STABLE:.0%} of folds"
        + ("." if stable == len(top) else "; the rest depend on which patients were trained on.")
    )


def directed(names: pd.Series, directions: pd.Series) -> str:
    """As in "high ERBB2, GRB7; low ESR1"."""
    groups = names.groupby(directions.to_numpy())
    return "; ".join(f"{direction} {', '.join(own)}".removeprefix("varies ") for direction, own in groups)


def steadiest(model: str, shared: float) -> str:
    """Whose markers are shown, and why."""
    if np.isnan(shared):
        return f"These are the markers of {title(model)}. One fold cannot show how steady they are."
    return f"{title(model)} has the steadiest markers: two folds share {shared:.0%} of a subtype's top list."


def network(model: str, subtype: str, subnetwork: Subnetwork) -> str:
    """A subnetwork's size, its steadiness over folds, and whether there is evidence of regulation."""
    found = subnetwork.summary
    if not found["edges"]:
        size = f"The data support no edge at {title(model)}'s markers of {subtype}, so they are drawn alone."
    else:
        how_many = (
            "all" if found["supported_edges"] == found["edges"] else f"{found['supported_edges']} of them"
        )
        size = (
            f"{title(model)}'s {subtype} subnetwork has {counted(found['nodes'], 'molecule(s)')} and "
            f"{counted(found['edges'], 'edge(s)')}, {how_many} supported by the data."
        )
    if not np.isnan(found["edge_overlap"]):
        size += f" Two folds share {found['edge_overlap']:.0%} of their edges."
    if not found["regulators"]:
        return f"{size} There is no evidence of regulation: no other layer has an edge to these markers."
    verdict = "There is evidence" if found["null_p"] < LEVEL else "There is no evidence"
    return (
        f"{size} {verdict} of regulation: the data support {found['supported_regulators']} of the markers' "
        f"{counted(found['regulators'], 'possible regulator(s)')}, where rewired edges would give "
        f"{found['rewired_regulators']:.1f} ({_p(found['null_p'])})."
    )


def edge(row: pd.Series) -> str:
    """Where one edge of a subnetwork comes from, and what the data say of it."""
    basis = {
        "experiment": "an experiment",
        "prediction": "a prediction",
        "position": "their place in the genome",
    }
    return (
        f"The edge between {row['source']} and {row['target']} rests on {basis[row['evidence']]} "
        f"({row['database']}). They correlate at {row['correlation']:+.2f}, and at "
        f"{row['partial_correlation']:+.2f} once the subtypes and the leading components are taken out (q = "
        f"{row['q']:.1g}). The data {'support' if row['supported'] else 'do not support'} it."
    )


def contrast(rows: pd.DataFrame) -> str:
    """From the contrast of one class and layer."""
    first, clear = rows.iloc[0], rows[rows["q"] < LEVEL]
    other = "the rest" if first["versus"] == REST else first["versus"]
    tested = f"{counted(int(rows['p'].notna().sum()), 'feature(s)')} of {first['layer']}"
    if rows["p"].isna().all():
        return f"Nothing can be tested: no batch has {first['layer']} for both {first['class']} and {other}."
    if clear.empty:
        return f"There is no evidence that any of {tested} differs between {first['class']} and {other}."
    higher = clear["effect"] > 0
    surest = directed(clear["symbol"].head(4), higher.head(4).map({True: "higher", False: "lower"}))
    return (
        f"Of {tested}, {higher.sum():,} are higher in {first['class']} than in {other} and "
        f"{(~higher).sum():,} lower (q < {LEVEL}). The surest: {surest}."
    )


def pathways(terms: pd.DataFrame) -> str:
    """The leading clusters of enriched gene sets, for each direction."""
    if terms.empty:
        return "None of these gene sets holds more of the markers than chance would give."
    clear = terms[terms["q"] < LEVEL].drop_duplicates("cluster")
    if clear.empty:
        return (
            f"{counted(len(terms), 'gene set(s) [passes|pass]')} the filters, but none stands once the "
            "number of sets tested is allowed for."
        )
    sentences = []
    for direction, rows in clear.groupby("direction"):
        which = "marker genes" if direction == "varies" else f"markers that are {direction} in this subtype"
        names = joined([f"“{name}”" for name in rows["name"].head(2)])
        sentences.append(
            f"The {rows['markers'].iloc[0]} {which} are enriched in {counted(len(rows), 'cluster(s)')} of "
            f"gene sets, led by {names}."
        )
    return " ".join(sentences)


def agreement(agreed: Sequence[str], rankings: int, top: int) -> str:
    """The markers that every ranking has near the top."""
    if not agreed:
        return f"No marker is in the top {top} of all {rankings} rankings."
    return (
        f"{counted(len(agreed), 'of these markers [is|are]')} in the top {top} of all {rankings} rankings: "
        f"{', '.join(agreed)}."
    )


def hubs(central: pd.DataFrame, markers: int) -> str:
    """How many markers are linked, and the hubs with their directions."""
    rows = central[central["hub"]]
    led = f" The hubs: {directed(rows['gene'], rows['direction'])}." if len(rows) else ""
    return f"{len(central)} of the {markers} marker genes have a partner among the others in STRING.{led}"


def drugs(rows: pd.DataFrame, hubs: Sequence[str]) -> str:
    """How many drugs might turn a hub back, and how many were left out."""
    if not hubs:
        return "No marker has two partners in this network, so there is no hub to look drugs up for."
    if rows.empty:
        return "DGIdb lists no such drug for any of the hubs."
    leads = rows[rows["lead"]]
    found = counted(leads["drug"].nunique(), "such drug(s)")
    said = f"DGIdb lists {found} for {leads['gene'].nunique()} of the hubs."
    if rows["lead"].all():
        return said
    return (
        f"{said} {counted(int((~rows['lead']).sum()), 'other pairing(s) [is|are]')} left out: a drug is no "
        "lead if it activates a gene that is already high, or does not activate one that is low."
    )


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
