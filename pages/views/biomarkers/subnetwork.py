"""The subnetwork of one subtype."""

import zlib

import streamlit as st

from core.explain.biomarkers import WHOLE_COHORT
from core.explain.subnetwork import EDGE_METHODS, Subnetwork
from core.figures.drawing import Drawing
from core.figures.network import network_drawing
from core.reporting import findings
from core.results import markers, performance
from core.results.markers import network_model
from core.runs.folder import Run
from pages.widgets import stored
from pages.widgets.controls import number
from pages.widgets.display import chart, finding, grid, numbers, table
from pages.widgets.downloads import download, download_file
from pages.widgets.text import plain

SUMMARY = numbers("percent", "edge_overlap", "node_overlap", "top_edge_overlap", "best_connected") | numbers(
    "%.2f", "shift", "null_shift"
)
_summary = stored.cached(markers.subnetwork_summary)


@stored.cached
def _drawn(
    run: Run, subtype: str, budget: int | None, method: str, centre: str
) -> tuple[Subnetwork, Drawing]:
    found = markers.subnetwork(run, subtype, budget=budget, method=method, centre=centre)
    return found, network_drawing(found)


def show_subnetwork(run: Run, subtype: str) -> None:
    model = network_model(run)
    whole = subtype == WHOLE_COHORT
    st.subheader("The subnetworks" if whole else plain(f"The {subtype} subnetwork"), anchor="subnetwork")
    if doubt := performance.doubt(run, model):
        st.warning(f"{doubt}, so no edge is to be trusted.")
    with st.container(horizontal=True):
        budget = number(
            "Edges to show", (5, 200), None, 10, placeholder="The top 1%", key="budget", width=200
        )
        meaning = (
            "Plain is the slope of the call in a gate on the edge. Integrated adds that up as the gates open."
        )
        method = st.selectbox(
            "Edge importance", EDGE_METHODS, format_func=str.capitalize, help=meaning, width=200
        )
    if whole:
        table(_summary(run, budget or 0, method), "subnetworks", SUMMARY)
        st.caption(
            "Overlap is the share of the smaller one's edges or nodes that two folds' subnetworks have in "
            "common. Point at a heading for its meaning, and choose a subtype to see its picture."
        )
    else:
        _picture(run, subtype, budget, method)


def _picture(run: Run, subtype: str, budget: int | None, method: str) -> None:
    centres, view = st.session_state.setdefault("centres", {}), (run.id, subtype)
    centre = centres.get(view, "")
    found, drawing = _drawn(run, subtype, budget, method, centre)
    finding(findings.network(network_model(run), subtype, found))
    if centre:
        st.button(
            plain(f"Showing the neighbourhood of {centre}. Back to the subnetwork"),
            on_click=centres.pop,
            args=[view, None],
        )
    # Each centre has a chart of its own, or the click that led to it would be reported again.
    name = f"subnetwork-{zlib.crc32(centre.encode())}" if centre else "subnetwork"
    point = chart(
        drawing.figure(), name, "The regulatory edges that matter most to the subtype", clickable=True
    )
    if (node := point.get("customdata")) and node[0] != centre and node[0] in found.nodes.index:
        centres[view] = node[0]
        st.rerun()
    st.caption(
        "Edges are known or predicted regulation; the wider one is, the more the call depends on it. The "
        "best marker genes bring their strongest regulators, and lone pairs are left out. Click a node to "
        "centre on it, and point at an edge for its source. This is what the model uses: a hypothesis, and "
        "not proof of regulation."
    )
    with st.container(horizontal=True):
        download_file(drawing.svg, "subnetwork.svg", "SVG")
        download(found.edges, "subnetwork", "CSV")
        download_file(found.graphml, "subnetwork.graphml", "GraphML for Cytoscape")
    with st.expander("Edges, their sources and their correlations"):
        grid(found.edges, numbers("%.3f", "score", "sd", "correlation") | numbers("percent", "stability"))
