"""The views of a model's ranked markers."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from core.cohort.search import find_features
from core.explain.biomarkers import METHODS, TOP
from core.figures import biomarkers as figures
from core.models.registry import entry
from core.reporting import molecules
from core.results import markers
from core.runs.folder import Run
from pages.widgets.controls import linked
from pages.widgets.display import chart, finding, numbers, table
from pages.widgets.downloads import download
from pages.widgets.text import plain

SHOWN, IN_HEAT_MAP, MOST_PLOTTED = 10, 8, 6
COLUMNS = {
    **numbers("%.3f", "score", "sd", "log_loss", "f1_drop"),
    **numbers("%+.2f", "level"),
    **dict.fromkeys(["model", "class", "list_overlap"]),
    "stability": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1),
}


@dataclass(frozen=True)
class Choice:
    """Whose markers the page shows."""

    run: Run
    model: str
    subtype: str
    method: str


def show_rankings(choice: Choice) -> None:
    run, method = choice.run, METHODS[choice.method]
    ranked = markers.biomarkers(run, [choice.model], choice.subtype, choice.method)
    layers = {layer: rows for layer in run.layers if len(rows := ranked[ranked["layer"] == layer])}
    strongest = max(layers, key=lambda layer: layers[layer]["score"].head(SHOWN).sum())
    finding(molecules.markers(choice.model, choice.subtype, strongest, layers[strongest]))
    columns, clicked = st.columns(min(3, len(layers))), []
    for place, (layer, rows) in enumerate(layers.items()):
        with columns[place % len(columns)]:
            st.markdown(f"**{plain(layer)}**")
            if bar := chart(
                figures.marker_bars(rows.head(SHOWN)).update_layout(showlegend=False, margin_t=0),
                f"markers-{place}",
                "The layer's strongest markers",
                clickable=True,
            ):
                clicked += [rows.iloc[bar["y"]]] if bar["y"] < len(rows) else []
            if pd.notna(shared := rows["list_overlap"].iloc[0]):
                st.caption(f"Two folds share {shared:.0%} of their top lists.")
    st.caption(
        f"{method.title} {method.meaning}. A bar is the mean over patients that the model had not seen, and "
        "the line ± one standard deviation between folds. A feature is :orange[**high**] or :blue[**low**] "
        "in the subtype. Click a bar to see its values."
    )
    if clicked:
        show_values(run, pd.DataFrame(clicked))
    if wanted := st.text_input(
        "Find a marker", placeholder="A symbol, an alias such as HER2, or a miRNA", width=400
    ).strip():
        _show_found(run, ranked, wanted)
    download(ranked, "biomarkers", "Download the whole ranking")


def show_heat_map(choice: Choice) -> None:
    run = choice.run
    ranked = markers.biomarkers(run, [choice.model], None, choice.method)
    layer = _choose_layer(run, ranked)
    best = (
        ranked[(ranked["layer"] == layer) & (ranked["rank"] <= IN_HEAT_MAP)]
        .drop_duplicates("feature")
        .head(80)
    )
    values = run.cohort().layers[layer].values[best["feature"]]
    chart(
        figures.marker_heat_map(values, best["symbol"].tolist(), run.cohort().labels, run.classes),
        "heat-map",
        "Top markers by patient",
    )
    st.caption(
        f"Each subtype's top {IN_HEAT_MAP} markers, in standard deviations from the cohort's mean. A column "
        "is a patient."
    )
    download(values.assign(label=run.cohort().labels).reset_index(), "heat-map")
    if len(weights := markers.layer_weights(run, choice.model)):
        name = entry(choice.model).layer_weights
        st.subheader(f"{name} by layer")
        chart(
            figures.layer_weight_bars(weights, run.classes, name),
            "layer-weights",
            f"{name} by layer and subtype",
        )
        st.caption(
            "How much the model leans on each layer for a subtype's patients, ± one standard deviation "
            "between folds."
        )
        download(weights, "layer-weights")


def show_agreement(choice: Choice) -> None:
    layer = _choose_layer(
        choice.run, markers.biomarkers(choice.run, [choice.model], choice.subtype, choice.method)
    )
    ranks = markers.agreement(choice.run, choice.subtype, layer)
    agreed = ranks.index[(ranks <= TOP).all(axis=1)]
    finding(molecules.agreement(agreed.tolist(), ranks.shape[1], TOP))
    chart(figures.rank_grid(ranks), "agreement", "Each marker's rank by model and method")
    st.caption("A number is a rank, and 1 is best. A blank means that the model did not select the feature.")
    download(ranks.reset_index(), "agreement")


def _choose_layer(run: Run, ranked: pd.DataFrame) -> str:
    layers = [layer for layer in run.layers if (ranked["layer"] == layer).any()]
    return st.selectbox("Layer", layers, width=260, **linked("marker-layer"))


def _show_found(run: Run, ranked: pd.DataFrame, wanted: str) -> None:
    """What bears the name is plotted in each of its layers. What only holds the text is listed."""
    found = find_features(run.cohort(), wanted)
    if found.empty:
        st.info("No feature of this run has such a name.")
        return
    found = found.merge(
        ranked[["layer", "feature", "rank", "score", "stability", "direction", "level"]], how="left"
    )
    if found["exact"].any():
        show_values(run, found[found["exact"]].head(MOST_PLOTTED), "found")
    else:
        st.info("No feature has just this name. These hold the text.")
    table(found.drop(columns=["kind", "matched", "exact"]), "found", COLUMNS)


def show_values(run: Run, features: pd.DataFrame, key: str = "values") -> None:
    """Side by side, the values by subtype of rows of `layer, feature, symbol, rank`."""
    cohort, columns = run.cohort(), st.columns(min(3, len(features)))
    for number, row in enumerate(features.itertuples()):
        with columns[number % len(columns)]:
            rank = "not used by the model" if pd.isna(row.rank) else f"rank {row.rank:.0f}"
            st.markdown(f"**{plain(row.symbol)}** " + plain(f"({row.layer}, {rank})"))
            figure = figures.value_boxes(
                cohort.layers[row.layer].values[row.feature], cohort.labels, run.classes
            )
            chart(figure, f"{key}-{number}", "The marker's values by subtype")
            download(
                cohort.samples[["label"]]
                .join(cohort.layers[row.layer].values[row.feature].rename("value"))
                .reset_index(),
                f"{key}-{number}",
            )
