"""A run as one HTML file that opens offline."""

import html
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ..cohort import quality
from ..common.errors import DamageError, InputError
from ..common.wording import counted
from ..evaluation.calibration import reliability as calibration_bins
from ..evaluation.calls import Calls
from ..evaluation.metrics import class_scores, fold_scores, ranking, summarise
from ..figures import comparison
from ..figures.columns import heading
from ..figures.network import network_drawing
from ..figures.reliability import coverage_curves, reliability_diagram
from ..models.registry import entry, title
from ..results import biology, markers, performance, reliability, subnetworks, training, what_if
from ..results.comparing import comparisons
from ..runs.folder import Run
from . import assays, findings, molecules
from .anonymity import Anonymiser
from .methods import command, methods
from .tables import leaderboard, subset_table

SHOWN = 8
# The policy keeps the file from loading anything, whatever a name in it may say.
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline';
 script-src 'unsafe-inline' 'unsafe-eval'; img-src data: blob:">
<style>body {{font: 15px/1.5 sans-serif; width: 700px; margin: 2em auto; color: #222; background: #fff}}
table {{border-collapse: collapse; font-size: 12px; margin: 1em 0; width: 100%}}
td, th {{border-bottom: 1px solid #ddd; padding: 3px 5px; text-align: left}} pre {{white-space: pre-wrap}}
figure {{margin: 1em 0}} figure, tr {{break-inside: avoid}} h2, h3 {{break-after: avoid}}</style>
<script>{plotly}</script>
{body}</html>"""


def report(run: Run, *, with_ids: bool = False) -> str:
    """It describes the models that have finished. Sample ids appear only `with_ids`."""
    planned, run = len(run.settings.models), run.so_far()
    calls, notes = performance.predictions(run), [*quality.warnings(run.cohort()), *training.notes(run)]
    if not with_ids:
        anonymiser = Anonymiser(run)
        run, notes = anonymiser.run(run), list(dict.fromkeys(map(anonymiser.note, notes)))
        if "held_out" in calls:
            calls["held_out"] = calls["held_out"].map(anonymiser.group)
    best = ranking(summarise(fold_scores(calls)))["model"].iloc[0]
    own = calls[calls["model"] == best]
    parts = [
        _tag("h1", f"Subtyper report: {run.name}"),
        _tag("p", f"{run.settings.describe()}. {run.comment}"),
        _tag("p", "For research, not for diagnosis."),
    ]
    if unfinished := planned - len(run.settings.models):
        left_out = counted(unfinished, "more model(s) of this run had not finished, and [is|are] left out.")
        parts.append(_tag("p", left_out))
    parts += [*_cohort(run, notes), *_accuracy(run, calls, own)]
    parts += _reliability(run, own, with_ids)
    if not run.settings.study:
        parts += _biology(run, markers.steadiest_model(run) or best)
    parts += [
        _tag("h2", "Missing layers"),
        _tag("p", "Accuracy when only these layers are shown to the fitted models."),
    ]
    parts.append(_table(subset_table(what_if.subset_scores(run, run.finished_models()[:6]), "accuracy")))
    parts.append(_tag("p", assays.best_layer(what_if.layer_gain(run, best))))
    paragraph, references = methods(run)
    parts += [_tag("h2", "Methods"), _tag("p", paragraph), _list("ol", references)]
    parts += [_tag("p", "This command trains these models again:"), _tag("pre", command(run))]
    return PAGE.format(title=html.escape(run.name), plotly=get_plotlyjs(), body="\n".join(parts))


def _cohort(run: Run, notes: list[str]) -> Iterator[str]:
    cohort = run.cohort()
    yield from (
        _tag("h2", "The cohort"),
        _tag("p", quality.headline(cohort)),
        _table(quality.layer_summary(cohort)),
        _list("ul", notes),
    )


def _accuracy(run: Run, calls: pd.DataFrame, own: pd.DataFrame) -> Iterator[str]:
    scores, tests, best = fold_scores(calls), comparisons([run]), own["model"].iloc[0]
    sentences = (
        findings.accuracy(summarise(scores), own["label"]),
        findings.protocol(own),
        findings.rivals(tests, best),
    )
    yield from (
        _tag("h2", "Accuracy"),
        _tag("p", findings.study(tests) if run.variants and len(tests) else " ".join(sentences)),
    )
    if shuffled := performance.shuffled_models(run):
        yield _tag("p", findings.chance(calls[calls["model"].isin(shuffled)]))
    yield _table(leaderboard(summarise(scores)).iloc[:, :7])
    yield _figure(comparison.fold_plot(scores, "accuracy"))
    yield _table(tests[["verdict", "difference", "low", "high", "p_adjusted"]].head(30))
    yield from (_tag("h3", f"{title(best)}, by class"), _table(class_scores(own).drop(columns="model")))
    yield _figure(comparison.confusion_matrix(Calls.from_table(own)))


def _reliability(run: Run, own: pd.DataFrame, with_ids: bool) -> Iterator[str]:
    best = own["model"].iloc[0]
    curve = reliability.deferral_curve(run, best)
    yield from (_tag("h2", "Reliability"), _tag("p", findings.trust(best, own, curve)))
    tables = performance.predictions(run, [best], calibrated=False), own
    before, after = (
        calibration_bins(*Calls.from_table(each).claims(), len(own) / own["sample"].nunique())
        for each in tables
    )
    yield from (
        _figure(reliability_diagram(before, after, best)),
        _figure(coverage_curves({best: curve}, best)),
    )
    yield _tag("p", findings.deferral(reliability.abstention(run, [best], findings.COVERAGE)))
    yield _tag("p", findings.sets(reliability.conformal(run, [best]), reliability.LEVEL))
    if with_ids:
        yield from (
            _tag("h3", "Confidently wrong"),
            _table(reliability.confidently_wrong(own).drop(columns="model")),
        )


def _biology(run: Run, best: str) -> Iterator[str]:
    networks = [model for model in run.settings.models if entry(model).edges]
    yield _tag("h2", f"Markers of {title(best)}{', subnetworks' if networks else ''} and pathways")
    doubt = performance.doubt(run, best)
    yield _tag(
        "p", f"{doubt}, so no marker is to be trusted." if doubt else "These are hypotheses for research."
    )
    for subtype, ranked in markers.biomarkers(run, [best]).groupby("class"):
        top = ranked[ranked["rank"] <= SHOWN]
        names = top["symbol"] + " (" + top["direction"] + ", " + top["stability"].map("{:.0%}".format) + ")"
        yield _tag("h3", subtype)
        yield _table(
            names.groupby(top["layer"])
            .agg(", ".join)
            .reset_index(name="markers (level, stability over folds)")
        )
        with _if_there_is_one():  # No model has a subnetwork, or there are no edges.
            found = subnetworks.subnetwork(run, subtype)
            yield from (
                _tag("p", molecules.network(networks[0], subtype, found)),
                f"<figure>{network_drawing(found).svg()}</figure>",
            )
        with _if_there_is_one():  # No feature is a known gene.
            terms = biology.pathways(run, best, subtype)
            best_terms = terms.drop_duplicates("cluster").groupby("direction").head(3)
            yield _tag("p", molecules.pathways(terms))
            yield _table(best_terms[["name", "direction", "count", "size", "p", "q"]], ".2g")


@contextmanager
def _if_there_is_one() -> Iterator[None]:
    """Leave out a part that this run does not have. One that is damaged must not vanish unremarked."""
    try:
        yield
    except DamageError:
        raise
    except InputError:
        pass


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def _list(kind: str, items: list[str]) -> str:
    return f"<{kind}>{''.join(_tag('li', item) for item in items)}</{kind}>"


def _table(rows: pd.DataFrame, form: str = ".3f") -> str:
    return (
        rows.rename(columns=heading).to_html(
            index=False, border=0, na_rep="–", float_format=lambda value: format(value, form)
        )
        if len(rows)
        else ""
    )


def _figure(figure: go.Figure) -> str:
    drawn = figure.update_layout(template="plotly_white", width=700).to_html(
        config={"displayModeBar": False}, include_plotlyjs=False, full_html=False
    )
    return f"<figure>{drawn}</figure>"
