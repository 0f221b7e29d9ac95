"""Pathways, hubs and drugs of the chosen markers."""

from typing import Any

import pandas as pd
import streamlit as st

from core.explain.hubs import centralities
from core.figures.network import drug_drawing, protein_drawing
from core.knowledge import gene_sets, interactions, sources
from core.reporting import molecules
from core.results import biology
from pages.widgets.catalogue import offer
from pages.widgets.controls import linked, table_option
from pages.widgets.display import chart, finding, numbers, table
from pages.widgets.downloads import download
from pages.widgets.memory import remembered
from pages.widgets.uploads import on_disk, uploader

from .markers import Choice

OWN_SETS = "My own GMT file"
NETWORKS = {
    "scored": "STRING with scores",
    "full": "STRING, score 0.8 or more",
    "physical": "STRING, physical, 0.9 or more",
}
HYPOTHESES = "These are hypotheses for research. They show no mechanism, and are no advice on treatment."


def show_pathways(choice: Choice) -> None:
    from core.figures.pathways import cluster_bars, term_network  # scipy.stats is slow to load.

    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = _chosen_markers(choice)
        collection = st.selectbox(
            "Gene sets", [*gene_sets.SHIPPED, gene_sets.KEGG, OWN_SETS], width=240, **linked("gene-sets")
        )
        genome = table_option(biology.pathways, "genome")
    if collection == OWN_SETS:
        if not (files := uploader("GMT file", "gmt", several=False)):
            return
        collection = str(on_disk("gmt", files)[0][0])
    elif collection not in gene_sets.collections():
        offer("kegg")
        return
    options: dict[str, Any] = chosen | {"gene_sets": collection, "genome": genome}
    terms = remembered("pathways", options, lambda: biology.pathways(**options))
    finding(molecules.pathways(terms))
    if len(terms):
        chart(cluster_bars(terms), "pathways", "The best term of each cluster")
        colour = st.radio("Colour the terms by", ["cluster", "p-value"], horizontal=True)
        chart(
            term_network(terms, by_cluster=colour == "cluster"),
            "terms",
            "Terms, linked where they share genes",
        )
        table(
            terms, "pathways", numbers("%.1e", "p", "q") | numbers("%.1f", "enrichment") | {"markers": None}
        )
    st.caption(
        "High and low markers are tested apart. A set is listed if it holds at least 3 markers and 1.5 times "
        "as many as chance would give, with p < 0.01; q allows for the number of sets tested. Sets that hold "
        f"much the same markers form a cluster. {HYPOTHESES}"
    )


def show_hubs(choice: Choice) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        genes = biology.marker_genes(**_chosen_markers(choice)).markers
        network = st.selectbox(
            "Network",
            interactions.networks(),
            format_func=NETWORKS.__getitem__,
            width=280,
            **linked("network"),
        )
        threshold = (
            st.slider("Lowest score", interactions.LOWEST_SCORE, 0.99, 0.9, width=200)
            if network == "scored"
            else 0
        )
    links = remembered(
        "links",
        (genes, network, threshold),
        lambda: interactions.protein_links(list(genes), network, threshold),
    )
    if links.empty:
        st.info("No two of these markers are linked in this network. Take more markers, or a wider network.")
        return
    central = centralities(links, genes)
    finding(molecules.hubs(central, len(genes)))
    chart(
        protein_drawing(links, central).figure(),
        "proteins",
        "The most central markers and their interactions",
    )
    st.caption(
        "Degree counts a protein's partners. Stress counts the shortest paths that run through it, and "
        "betweenness their share. Hubs rank best on the three together. Well-studied proteins have more "
        "known partners."
    )
    with st.expander("Centralities and links"):
        table(central, "hubs", numbers("%.1f", "betweenness"))
        download(links, "protein-links", "Download the links")
        if not sources.installed("string"):
            offer("string")
    st.subheader("Drugs that act on the hubs")
    if sources.installed("dgidb"):
        _drugs(central)
    else:
        offer("dgidb")
    st.caption(HYPOTHESES)


def _drugs(central: pd.DataFrame) -> None:
    with st.container(horizontal=True):
        approved = table_option(biology.drugs, "approved")
        antineoplastic = table_option(biology.drugs, "antineoplastic")
    drugs = biology.hub_drugs(central, approved=approved, antineoplastic=antineoplastic)
    st.markdown(molecules.drugs(drugs, central.loc[central["hub"], "gene"].tolist()))
    if len(leads := drugs.query("lead").drop(columns="lead")):
        chart(drug_drawing(leads).figure(), "drugs", "Hub genes and their best-supported drugs")
        table(leads, "drugs")


def _chosen_markers(choice: Choice) -> dict[str, Any]:
    layer = st.selectbox("Layer", biology.gene_layers(choice.run), width=160, **linked("gene-layer"))
    return vars(choice) | {"layer": layer or "", "top": table_option(biology.pathways, "top", 50, width=160)}
