"""The clinical columns that the user chose, as a layer."""

from ...cohort.clinical import LAYER, doubts, find_columns, with_clinical
from ...cohort.cohort import Cohort
from ...cohort.report import Step
from ...common.errors import AmbiguityError
from ..request import ASK, ImportRequest, names_in


def add_clinical_layer(cohort: Cohort, request: ImportRequest) -> Cohort:
    """A column that gives the answer away is asked about, as a feature that equals the label is."""
    columns = find_columns(cohort, list(names_in(request.clinical).values()))
    if doubted := doubts(cohort, columns):
        if request.label_like == ASK:
            question = (
                " ".join(doubted.values()) + " A model would lean on that. Should it be dropped or kept?"
            )
            raise AmbiguityError(question, "label_like", ["drop", "keep"])
        step: Step = "kept" if request.label_like == "keep" else "dropped"
        cohort.report.add(
            step, LAYER, f"Columns that may give the answer away were {step}, as asked", doubted
        )
        if step == "dropped":
            columns = [name for name in columns if name not in doubted]
    return with_clinical(cohort, columns) if columns else cohort
