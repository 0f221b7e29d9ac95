"""The subnetwork of one subtype."""

import zlib

import streamlit as st

from core.common.errors import InputError
from core.explain.biomarkers import WHOLE_COHORT
from core.explain.subnetwork import EDGE_METHODS, PAPER, SUPPORTED, Subnetwork
from core.figures.contrasts import edge_scatter
from core.figures.drawing import Drawing
from core.figures.network import network_drawing
from core.reporting import molecules
from core.results import performance, subnetworks
from core.runs.folder import Run
from pages.widgets import stored
from pages.widgets.address import asked_for, write_address
from pages.widgets.controls import linked, number
from pages.widgets.display import chart, finding, grid, numbers, table
from pages.widgets.downloads import download, download_file
from pages.widgets.text import plain

SUMMARY = numbers("percent", "edge_overlap", "node_overlap") | numbers("%.2g", "rewired_regulators", "null_p")
EDGES = (
    numbers("%.3f", "score", "sd", "correlation", "partial_correlation")
    | numbers("percent", "stability")
    | numbers("%.1e", "q")
)
PICTURES = {SUPPORTED: "Supported by the data", PAPER: "As in the paper: the strongest gates"}
CAPTIONS = {
    SUPPORTED: (
        "Each edge joins two molecules that rise and fall together in your patients, even within one subtype "
        "and after allowing for broad effects such as purity. A CpG or miRNA is drawn only if it goes with "
        "less of its gene."
    ),
    PAPER: (
        "These are the edges that the call depends on most, whatever the data say of them. A dashed one is a "
        "path that the model uses, and no evidence of regulation."
    ),
}
_summary = stored.cached(subnetworks.subnetwork_summary)


@stored.cached
def _drawn(
    run: Run, subtype: str, budget: int | None, method: str, centre: str, picture: str
) -> tuple[Subnetwork, Drawing]:
    found = subnetworks.subnetwork(run, subtype, budget=budget, method=method, centre=centre, picture=picture)
    return found, network_drawing(found)


def show_subnetwork(run: Run, subtype: str) -> None:
    model = subnetworks.network_model(run)
    whole = subtype == WHOLE_COHORT
    st.subheader("The subnetworks" if whole else plain(f"The {subtype} subnetwork"), anchor="subnetwork")
    if doubt := performance.doubt(run, model):
        st.warning(f"{doubt}, so no edge is to be trusted.")
    with st.container(horizontal=True):
        picture = st.selectbox(
            "Edges",
            list(PICTURES),
            format_func=PICTURES.__getitem__,
            **linked("picture"),
            width=320,
        )
        budget = number(
            "Edges to show", (5, 200), None, 10, placeholder="As many as suit", key="budget", width=200
        )
        meaning = (
            "Plain is the slope of the call in a gate on the edge. Integrated adds that up as the gates open."
        )
        method = st.selectbox(
            "Edge importance", EDGE_METHODS, format_func=str.capitalize, help=meaning, width=200
        )
    if whole:
        table(_summary(run, budget or 0, method, picture), "subnetworks", SUMMARY)
        st.caption("Point at a heading for its meaning, and choose a subtype to see its picture.")
    else:
        _picture(run, subtype, budget, method, picture)


def _picture(run: Run, subtype: str, budget: int | None, method: str, picture: str) -> None:
    centres, view = st.session_state.setdefault("centres", {}), (run.id, subtype, picture)
    if asked := asked_for("centre"):
        centres[view] = asked
    try:
        found, drawing = _drawn(run, subtype, budget, method, centre := centres.get(view, ""), picture)
    except InputError:  # A bookmark may name a node that this view lacks.
        centres.pop(view, None)
        found, drawing = _drawn(run, subtype, budget, method, centre := "", picture)
    write_address("centre", centre)
    finding(molecules.network(subnetworks.network_model(run), subtype, found))
    if centre:
        st.button(
            plain(f"Showing the neighbourhood of {centre}. Back to the subnetwork"),
            on_click=centres.pop,
            args=[view, None],
        )
    # Each centre has a chart of its own, or the click that led to it would be reported again.
    name = f"subnetwork-{zlib.crc32(centre.encode())}" if centre else "subnetwork"
    point = chart(drawing.figure(), name, "The subtype's markers and the edges between them", clickable=True)
    kind, clicked = point.get("customdata") or ("", "")
    if kind == "node" and clicked != centre and found.nodes["degree"].get(clicked):
        centres[view] = clicked
        st.rerun()
    if kind == "edge" and int(clicked) < len(found.edges):
        _show_edge(run, found, int(clicked))
    st.caption(
        f"{CAPTIONS[picture]} Click a node to centre on it, or the dot on an edge for its source and its "
        "patients. A correlation is a reason for an experiment, and no proof."
    )
    with st.container(horizontal=True):
        download_file(drawing.svg, "subnetwork.svg", "SVG")
        download(found.edges, "subnetwork", "CSV")
        download_file(found.graphml, "subnetwork.graphml", "GraphML for Cytoscape")
    with st.expander("Edges, their sources and their correlations"):
        grid(found.edges, EDGES)


def _show_edge(run: Run, found: Subnetwork, row: int) -> None:
    edge = found.edges.iloc[row]
    names = [edge["source"], edge["target"]]
    values = subnetworks.edge_values(run, *(found.nodes.loc[name] for name in names))
    st.markdown(plain(molecules.edge(edge)))
    views = {"As measured": False, "Less the subtypes and the leading components": True}
    for column, (heading, left) in zip(st.columns(2), views.items(), strict=True):
        with column:
            st.markdown(f"**{heading}**")
            chart(
                edge_scatter(values, names, run.classes, left=left),
                f"edge-{'left' if left else 'values'}",
                heading,
            )
    download(values.reset_index(), "edge")
