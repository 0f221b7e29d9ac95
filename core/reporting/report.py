"""A run as one HTML file that opens offline."""

from collections.abc import Iterator

import pandas as pd

from ..cohort import quality
from ..common.wording import counted
from ..evaluation.calibration import reliability as calibration_bins
from ..evaluation.calls import Calls
from ..evaluation.metrics import class_scores, fold_scores, ranking, summarise
from ..figures import comparison
from ..figures.network import network_drawing
from ..figures.panels import size_curve
from ..figures.reliability import coverage_curves, reliability_diagram
from ..models.registry import entry, title
from ..results import biology, markers, panels, performance, reliability, subnetworks, training, what_if
from ..results.comparing import comparisons
from ..runs.folder import Run
from . import assays, findings, molecules, reviewer
from . import panels as panel_sentences
from .anonymity import Anonymiser
from .markup import bullets, drawn, if_there_is_one, page, table, tag
from .methods import command, methods
from .tables import leaderboard, subset_table

SHOWN = 8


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
        tag("h1", f"Subtyper report: {run.name}"),
        tag("p", f"{run.settings.describe()}. {run.comment}"),
        tag("p", "For research, not for diagnosis."),
    ]
    parts += [tag("p", f"Warning: {caveat}") for caveat in performance.caveats(run)]
    if unfinished := planned - len(run.settings.models):
        left_out = counted(unfinished, "more model(s) of this run had not finished, and [is|are] left out.")
        parts.append(tag("p", left_out))
    parts += [*_cohort(run, notes), *_accuracy(run, calls, own)]
    parts += _reliability(run, own, with_ids)
    parts += [
        *reviewer.samples(run, with_ids=with_ids),
        *reviewer.batches(run, best),
        *reviewer.survival(run, best),
    ]
    if not run.settings.study:
        parts += _panel(run)
        parts += _biology(run, markers.steadiest_model(run) or best)
    parts += [
        tag("h2", "Missing layers"),
        tag("p", "Accuracy when only these layers are shown to the fitted models."),
    ]
    parts.append(table(subset_table(what_if.subset_scores(run, run.finished_models()[:6]), "accuracy")))
    parts.append(tag("p", assays.best_layer(what_if.layer_gain(run, best))))
    paragraph, references = methods(run)
    parts += [tag("h2", "Methods"), tag("p", paragraph), bullets("ol", references)]
    parts += [tag("p", "This command trains these models again:"), tag("pre", command(run))]
    return page(run.name, parts)


def _cohort(run: Run, notes: list[str]) -> Iterator[str]:
    cohort = run.cohort()
    yield from (
        tag("h2", "The cohort"),
        tag("p", quality.headline(cohort)),
        table(quality.layer_summary(cohort)),
        *reviewer.clinical(run),
        bullets("ul", notes),
    )


def _accuracy(run: Run, calls: pd.DataFrame, own: pd.DataFrame) -> Iterator[str]:
    scores, tests, best = fold_scores(calls), comparisons([run]), own["model"].iloc[0]
    sentences = (
        findings.circular(summarise(scores))
        if run.borrowed
        else findings.accuracy(summarise(scores), own["label"]),
        findings.protocol(own),
        findings.rivals(tests, best),
    )
    yield from (
        tag("h2", "Accuracy"),
        tag("p", findings.study(tests) if run.variants and len(tests) else " ".join(sentences)),
    )
    if shuffled := performance.shuffled_models(run):
        yield tag("p", findings.chance(calls[calls["model"].isin(shuffled)]))
    yield table(leaderboard(summarise(scores)).iloc[:, :7])
    yield drawn(comparison.fold_plot(scores, "accuracy"))
    yield table(tests[["verdict", "difference", "low", "high", "p_adjusted"]].head(30))
    yield from (tag("h3", f"{title(best)}, by class"), table(class_scores(own).drop(columns="model")))
    yield drawn(comparison.confusion_matrix(Calls.from_table(own)))


def _reliability(run: Run, own: pd.DataFrame, with_ids: bool) -> Iterator[str]:
    best = own["model"].iloc[0]
    curve = reliability.deferral_curve(run, best)
    yield from (tag("h2", "Reliability"), tag("p", findings.trust(best, own, curve)))
    tables = performance.predictions(run, [best], calibrated=False), own
    before, after = (
        calibration_bins(*Calls.from_table(each).claims(), len(own) / own["sample"].nunique())
        for each in tables
    )
    yield from (
        drawn(reliability_diagram(before, after, best)),
        drawn(coverage_curves({best: curve}, best)),
    )
    yield tag("p", findings.deferral(reliability.abstention(run, [best], findings.COVERAGE)))
    yield tag("p", findings.sets(reliability.conformal(run, [best]), reliability.LEVEL))
    if with_ids:
        yield from (
            tag("h3", "Confidently wrong"),
            table(reliability.confidently_wrong(own).drop(columns="model")),
        )


def _panel(run: Run) -> Iterator[str]:
    with if_there_is_one():
        sizes, members = panels.sizes(run), panels.members(run)
        yield from (
            tag("h2", "The panel"),
            tag("p", panel_sentences.how_few(sizes)),
            drawn(size_curve(sizes)),
        )
        yield from (
            tag("p", panel_sentences.steadiness(members)),
            table(members.drop(columns=["feature", "price"]), ".2f"),
        )


def _biology(run: Run, best: str) -> Iterator[str]:
    networks = [model for model in run.settings.models if entry(model).edges]
    yield tag("h2", f"Markers of {title(best)}{', subnetworks' if networks else ''} and pathways")
    if markers.methods(run, best)[0] == "ablation" and run.lacking_ablation(best):
        yield tag(
            "p",
            "They have not been measured yet, as that may take minutes. Open Biomarkers, or export the "
            "table biomarkers, and make the report again.",
        )
        return
    doubt = performance.doubt(run, best)
    yield tag(
        "p", f"{doubt}, so no marker is to be trusted." if doubt else "These are hypotheses for research."
    )
    for subtype, ranked in markers.biomarkers(run, [best]).groupby("class"):
        top = ranked[ranked["rank"] <= SHOWN]
        names = top["symbol"] + " (" + top["direction"] + ", " + top["stability"].map("{:.0%}".format) + ")"
        yield tag("h3", subtype)
        yield table(
            names.groupby(top["layer"])
            .agg(", ".join)
            .reset_index(name="markers (level, stability over folds)")
        )
        with if_there_is_one():  # No model has a subnetwork, or there are no edges.
            found = subnetworks.subnetwork(run, subtype)
            yield from (
                tag("p", molecules.network(networks[0], subtype, found)),
                f"<figure>{network_drawing(found).svg()}</figure>",
            )
        with if_there_is_one():  # No feature is a known gene.
            terms = biology.pathways(run, best, subtype)
            best_terms = terms.drop_duplicates("cluster").groupby("direction").head(3)
            yield tag("p", molecules.pathways(terms))
            yield table(best_terms[["name", "direction", "count", "size", "p", "q"]], ".2g")
