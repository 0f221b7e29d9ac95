"""A run's settings as a methods paragraph, and as the command that repeats it."""

import shlex
from collections.abc import Iterator

from ..cohort.batches import FEWEST_PATIENTS
from ..common.settings import settings_of
from ..common.wording import counted
from ..io.storage import read_manifest
from ..models.registry import entry, model_settings, title
from ..runs.folder import Run
from ..runs.settings import RunSettings

CITATIONS = {
    "scaling": "Guo, Pleiss, Sun and Weinberger (2017). On calibration of modern neural networks.",
    "test": "Nadeau and Bengio (2003). Inference for the generalization error.",
    "hazards": (
        "Grambsch and Therneau (1994). Proportional hazards tests and diagnostics based on weighted "
        "residuals."
    ),
    "gradients": "Sundararajan, Taly and Yan (2017). Axiomatic attribution for deep networks.",
}


def command(run: Run) -> str:
    """Gene lists are named as files, which `methods` spells out."""
    settings = run.settings.originals()
    words = ["subtyper", "train", f"--name={run.name} again"]
    for option, names in (
        ("model", settings.models),
        ("site", settings.sites),
        ("layer", settings.layers),
        ("clinical", settings.clinical),
    ):
        words += [f"--{option}={name}" for name in names]
    lists = {
        "genes": settings.genes and "genes.txt",
        "without-genes": settings.without_genes and "without.txt",
    }
    words += [
        f"--{name}={value}"
        for name, value in {"holdout": settings.holdout, "study": settings.study, **lists}.items()
        if value
    ]
    for name, declared in settings_of(RunSettings).items():
        if (value := getattr(settings, name)) != declared.default and name != "scheduler":
            words.append("--" + name.replace("_", "-") + ("" if value is True else f"={value}"))
    for model, values in settings.parameters.items():
        words += [
            f"--set={model}.{name}={value}"
            for name, value in values.items()
            if value != model_settings(model)[name].default
        ]
    return shlex.join([*words, "--", settings.cohort])


def methods(run: Run) -> tuple[str, list[str]]:
    """The paragraph, and what its numbers in brackets refer to."""
    settings, cohort, cited = run.settings, run.cohort(), list[str]()

    def cite(source: str) -> str:
        if not source:
            return ""
        cited.append(source)
        return f" [{len(cited)}]"

    layers = ", ".join(
        f"{name} ({layer.values.shape[1]:,} features)" for name, layer in cohort.layers.items()
    )
    models = ", ".join(title(model) + cite(entry(model).citation) for model in settings.originals().models)
    versions = ", ".join(
        f"{name} {version}" for name, version in read_manifest(run.path / "run.json")["versions"].items()
    )

    def test() -> str:
        if settings.protocol == "published" or len(run.splits) == 1:
            return "a paired bootstrap over the test samples"
        return f"the corrected resampled t-test{cite(CITATIONS['test'])}"

    sentences = [
        f"Classifiers of {len(run.classes)} classes were trained with Subtyper on {len(cohort):,} labelled "
        f"samples, measured in {layers}.",
        f"The models were {models}, in Subtyper's forms, whose departures from the papers its manual lists.",
        f"They were tested on the same {counted(len(run.splits), 'split(s)')} ({settings.describe()}), with "
        "a patient's samples kept together.",
        "Standardisation, imputation, feature selection and early stopping used training samples only.",
        *_designs(run),
        f"Probabilities were temperature-scaled on held-out training samples{cite(CITATIONS['scaling'])}.",
        f"Models were compared by {test()}, with Holm's adjustment." if len(settings.models) > 1 else "",
        ""
        if settings.study
        else f"Markers are Integrated Gradients{cite(CITATIONS['gradients'])}, or else ablation.",
    ]
    if "time" in cohort.roles:
        sentences.append(
            "Survival by out-of-fold call was estimated by Kaplan and Meier's method and by Cox regression "
            "with Efron's handling of ties, and proportional hazards were tested on Schoenfeld "
            f"residuals{cite(CITATIONS['hazards'])}."
        )
    if settings.genes:
        sentences.append(f"Only these genes were used (genes.txt): {', '.join(settings.genes)}.")
    if settings.without_genes:
        sentences.append(f"These genes were left out (without.txt): {', '.join(settings.without_genes)}.")
    return " ".join(filter(None, [*sentences, f"Versions: {versions}."])), cited


def _designs(run: Run) -> Iterator[str]:
    """What only some runs do."""
    cohort = run.cohort()
    if batch := cohort.roles.get("batch"):
        yield (
            f"The shift of each batch ('{batch}') of {FEWEST_PATIENTS} patients or more was estimated within "
            "classes in each training fold, as a random effect of each feature whose batches differed (q < "
            "0.01), and subtracted from every sample of that batch."
        )
    for layer in cohort.layers.values():
        if columns := layer.recipe.get("columns"):
            yield (
                f"The clinical variables {', '.join(columns)} formed a layer, with an indicator for each "
                "category and the training mean for a missing value."
            )
    for model in run.settings.originals().models:
        if entry(model).panel:
            yield (
                f"A panel of {run.settings.parameters[model]['size']} features was chosen inside each "
                "training fold, by forward selection for ridge regression on the logits of the stack."
            )
