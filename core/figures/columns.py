"""Tables' columns in plain words, for the pages and the report. Downloads keep the short names."""

from ..cohort.table_one import CLASS
from ..evaluation.calls import PROBABILITY
from ..evaluation.metrics import METRICS

# A column's heading, and what it means.
_COLUMNS = {
    **{name: (metric.title, metric.meaning) for name, metric in METRICS.items()},
    **{metric.title: (metric.title, metric.meaning) for metric in METRICS.values()},
    "pooled_ece": ("Pooled ECE", "The mean gap between confidence and accuracy, over all folds together."),
    "f1": ("F1", "The balance of missed and false calls; 1 is best."),
    "f1_sd": ("F1's spread", "Its standard deviation between folds."),
    "sd": ("Spread", "The score's standard deviation between folds."),
    "scale": ("Scale", "What the numbers were in the file."),
    "missing": ("Blank", "The share of values that are missing."),
    "matched": ("Recognised", "Features tied to a known gene or miRNA."),
    "linked": ("With an edge", "Features with an edge in GCOA-Net's graph."),
    "low": ("From", "The lower end of the 95% interval."),
    "high": ("To", "The upper end of the 95% interval."),
    "p": ("p", "How often chance alone would give as much."),
    "p_adjusted": ("Adjusted p", "p, allowing for the number of comparisons."),
    "q": ("q", "The false discovery rate: p, allowing for the number of tests."),
    "label": ("True class", None),
    "predicted": ("Call", "The likeliest class."),
    "set": ("Not ruled out", "The prediction set."),
    "given_label": ("Your label", None),
    "filled": ("Blank", "The share of her values that were blank, and were filled in."),
    "trained_on": ("Trained on", "Whether the model learnt from this patient. Her call then proves nothing."),
    "times": ("Times wrong", None),
    "tested": ("Times tested", None),
    "before": ("Call before", None),
    "after": ("Call now", None),
    "size": ("Set's size", "Its genes that are in the background."),
    "level": ("Level", "The mean, in standard deviations from the cohort's."),
    "stability": ("Stability", "The share of folds that also chose it."),
    "log_loss": ("Rise in log-loss", "With the feature hidden."),
    "whole_log_loss": ("Log-loss with all", None),
    "whole_accuracy": ("Accuracy with all", None),
    "f1_drop": ("Drop in F1", "With the feature hidden."),
    "edge_overlap": ("Shared edges", "The share of the smaller subnetwork's edges that two folds share."),
    "node_overlap": ("Shared nodes", "The share of the smaller subnetwork's nodes that two folds share."),
    "regulators": ("Regulators", "The edges from another layer to the class's marker genes."),
    "supported_regulators": ("Supported", "Those of them that the data support."),
    "rewired_regulators": ("If rewired", "How many would be supported if the edges were rewired at random."),
    "null_p": ("p", "How often rewired edges would give as many."),
    "positive_cpgs": (
        "CpGs that rise",
        "Methylation that rises with its gene. It is not drawn as repression.",
    ),
    "correlation": ("Correlation", "Of the two ends as they were measured."),
    "partial_correlation": ("Partial correlation", "The same, less the classes and the leading components."),
    "effect": ("Difference", "The class's mean less the other group's, on the layer's scale."),
    "n": ("Patients", "Those of the class who have a value."),
    "n_versus": ("Others", "Those of the other group who have a value."),
    "rank": ("Rank", "Its place among the model's markers of this class and layer. The best is 1."),
    "stand_ins": ("Stand-ins", "Features of the same layer that rise and fall with it, or against it."),
    "matches": ("Fits better", "The patient whose other layer this profile fits."),
    "against": ("Judged by", "The layer that it was compared with."),
    "margin": ("Log odds", "How much better it fits her than its own patient. 7 is about a thousand to one."),
    "hazard_ratio": ("Hazard ratio", "The rate of the event against the reference's. Above 1 is worse."),
    "proportional_p": (
        "p for a change with time",
        "Below 0.05, one hazard ratio does not describe all times.",
    ),
    "largest_class": ("Largest class", "What always naming the batch's commonest class would get."),
    "settled": ("Sure and right", "Of similar patients, the share who had a sure and right call with it."),
    "right": ("Right with it", None),
    "right_now": ("Right without", None),
    "fixed_sd": ("Fixed spread", None),
    "staged_sd": ("Staged spread", None),
}


def heading(column: str) -> str:
    """A column's name in plain words."""
    if column.startswith(PROBABILITY):
        return column.removeprefix(PROBABILITY)
    if column.startswith(CLASS):
        return column.removeprefix(CLASS)
    if column in _COLUMNS:
        return _COLUMNS[column][0]
    return column.replace("_", " ").capitalize() if column.islower() else column


def meaning(column: str) -> str | None:
    """A column's one-line explanation, if it needs one."""
    if column.startswith(PROBABILITY):
        return "The probability of this class."
    return _COLUMNS[column][1] if column in _COLUMNS else None
