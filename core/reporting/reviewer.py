"""The report's answers to a reviewer: who the patients are, mix-ups, batches and survival."""

from collections.abc import Iterator

from ..cohort import components, swaps
from ..cohort.clinical import variables
from ..common.wording import counted
from ..evaluation.survival import kaplan_meier
from ..figures.survival import forest_plot, survival_curves
from ..models.registry import title
from ..results import reliability
from ..results import survival as results
from ..results.batches import batch_scores
from ..results.training import clinical_table
from ..results.unlabelled import has_unlabelled, unlabelled_prediction
from ..runs.folder import Run
from ..runs.logits import default_model
from . import findings
from . import survival as sentences
from .anonymity import Anonymiser
from .markup import drawn, if_there_is_one, table, tag


def clinical(run: Run) -> Iterator[str]:
    rows = clinical_table(run)
    # A variable whose categories hold an id would name somebody.
    naming = rows.loc[rows["level"].map(Anonymiser(run).holds_id), "variable"]
    if len(rows := rows[~rows["variable"].isin(naming)]) > 1:
        yield tag("h3", "Table 1")
        yield table(
            rows.astype({"missing": "str"}).rename(columns={"missing": "Missing", "level": "Value"}), ".2g"
        )


def samples(run: Run, *, with_ids: bool) -> Iterator[str]:
    cohort = run.cohort()
    yield tag("h2", "Mix-ups")
    with if_there_is_one():  # The cohort is too large.
        yield tag("p", swaps.verdict(cohort))
        yield table(swaps.swaps(cohort), ".0f") if with_ids else ""
    doubtful, far = reliability.contradicted(run), components.outliers(cohort)
    outlying = counted(far["sample"].nunique(), "sample(s) [lies|lie]")
    yield tag("p", f"{findings.contradicted(doubtful)} {outlying} far from the rest of the class.")
    if with_ids:
        yield from (table(doubtful), table(far, ".1f"))
    if has_unlabelled(run):
        with if_there_is_one():  # There is no final model.
            calls = unlabelled_prediction(run, default_model(run)).calls
            counts = calls.fillna({"predicted": "–"}).value_counts(["status", "predicted"]).sort_index()
            yield from (tag("h2", "Unlabelled samples"), table(counts.reset_index(name="samples")))


def batches(run: Run, model: str) -> Iterator[str]:
    """A batch is numbered by its size, since its name may be somebody's id."""
    with if_there_is_one():
        rows = batch_scores(run, model)
        yield from (tag("h2", f"{title(model)} within each batch"), tag("p", findings.within_batches(rows)))
        yield table(rows.assign(batch=range(1, len(rows) + 1)).head(12))


def survival(run: Run, model: str) -> Iterator[str]:
    """It is adjusted for the run's clinical columns, if it has any."""
    with if_there_is_one():
        followed, cohort = results.survival_by_call(run, model), run.whole_cohort()
        yield from (tag("h2", f"Survival by {title(model)}'s call"), tag("p", findings.survival(followed)))
        at_risk = results.numbers_at_risk(run, model)
        yield drawn(survival_curves(kaplan_meier(followed), at_risk, run.classes, cohort.roles["time"]))
        chosen = [name for layer in run.cohort().layers.values() for name in layer.recipe.get("columns", ())]
        hazards = results.hazard_ratios(
            run, model, tuple(name for name in chosen if name in variables(cohort))
        )
        yield tag(
            "p", f"{sentences.hazards(hazards)} {sentences.concordance(results.concordances(run, model))}"
        )
        yield drawn(forest_plot(hazards))
