"""Load what the next click will need while the user reads the page."""

import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import streamlit as st

from core.common.errors import InputError
from core.runs.folder import Run


def in_background(work: Callable[[], object]) -> None:
    """Should the work fail, the view that needs it tries again and says why."""

    def quietly() -> None:
        with suppress(InputError, OSError):
            work()

    threading.Thread(target=quietly, daemon=True).start()


@st.cache_resource(show_spinner=False, max_entries=20)
def ahead(name: str, _work: Callable[[], object]) -> None:
    """Start the work once for each name."""
    in_background(_work)


def load_views_ahead() -> None:
    """The libraries and tables behind Data and Biomarkers. None of them is torch."""

    def work() -> None:
        from core.knowledge import gene_sets, genes

        for module in "pages.views.data.import_form", "core.figures.network", "core.figures.pathways":
            import_module(module)
        gene_sets.gene_sets(gene_sets.SHIPPED[0])
        genes.match_genes([""])

    ahead("views", work)


def load_subnetworks_ahead(run: Run) -> None:
    """The support of the run's edges, which every subnetwork needs, and which takes a second or two."""

    def work() -> None:
        from core.results.subnetworks import subnetwork_summary

        subnetwork_summary(run)

    ahead(f"subnetworks {run.id}", work)


def load_models_ahead(run: Run, model: str) -> None:
    """For a view whose controls run the folds' models."""

    def work() -> None:
        from core.runs.probing import fold_model

        for fit in run.folds(model):
            if fit.repeat == 1:
                fold_model(run, fit)

    ahead(f"folds {run.id} {model}", work)
