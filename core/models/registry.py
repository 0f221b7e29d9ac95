"""The models on offer. A model's code, and with it torch, is loaded only when the model is used."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..common.errors import InputError
from ..common.settings import Setting, settings_of
from ..common.wording import listing

if TYPE_CHECKING:
    from .base import Model


@dataclass(frozen=True)
class Entry:
    """`estimator` and `settings` are `module:Class` within this package, and may be the same class.

    `cost` is roughly the seconds that a fold of the example cohort takes on one core. The rest says what the
    model can do, so that nothing else needs to know it by name, or to load it:

    - `uses_gpu`: it trains on a GPU where there is one.
    - `edges`: it passes messages along the prior graph, and so has a subnetwork.
    - `attention`: it has an attention weight for each feature.
    - `layer_weights`: what its weight for each layer is called, if it has one.
    - `fast_ablation`: hiding each feature in turn is so quick that the worker does it unasked.
    - `panel`: it chooses a few features in order, and stores them and what each number of them scores.
    """

    title: str
    summary: str
    estimator: str
    settings: str
    cost: float
    group: str = "Main"
    citation: str = ""
    uses_gpu: bool = False
    edges: bool = False
    attention: bool = False
    layer_weights: str = ""
    fast_ablation: bool = False
    panel: bool = False


def _comparator(group: str, title: str, summary: str, estimator: str, settings: str, cost: float) -> Entry:
    paths = f"comparators.{estimator}", f"comparators.settings:{settings}Settings"
    return Entry(title, summary, *paths, cost, group, uses_gpu=group == "Deep" or settings == "Deep")


MODELS = {
    "stack": Entry(
        "Stack",
        "Linear and kernel experts for each layer, weighed by a combiner.",
        "stack.model:Stack",
        "stack.settings:StackSettings",
        cost=5,
        fast_ablation=True,
    ),
    "logistic": Entry(
        "Logistic regression",
        "A linear model on as many features as help: the baseline to beat.",
        "logistic.model:Logistic",
        "logistic.settings:LogisticSettings",
        cost=1.5,
        fast_ablation=True,
    ),
    "gcoanet": Entry(
        "GCOA-Net",
        "Passes messages between genes and their regulators, and explains itself with a subnetwork.",
        "gcoanet.model:GcoaNet",
        "gcoanet.settings:GcoaNetSettings",
        cost=14,
        citation="GCOA-Net: a graph-regularized cross-omics attention network for interpretable breast "
        "cancer molecular subtype classification.",
        uses_gpu=True,
        edges=True,
        attention=True,
        layer_weights="Attention",
        fast_ablation=True,
    ),
    "mogola": Entry(
        "MOGOLA",
        "Learns from similar patients in each layer, and joins the layers by confidence and attention.",
        "mogola.model:Mogola",
        "mogola.settings:MogolaSettings",
        cost=6,
        citation="A Graph-Based Deep Learning Framework with Gating and Omics-Linked Attention for "
        "Multi-Omics Integration and Biomarker Discovery.",
        uses_gpu=True,
        layer_weights="Confidence",
        fast_ablation=True,
    ),
    "lasso": _comparator(
        "Classical", "Lasso", "A linear model that keeps few features.", "sparse_linear:Lasso", "Shared", 2.7
    ),
    "elastic-net": _comparator(
        "Classical",
        "Elastic net",
        "A linear model that keeps groups of features.",
        "sparse_linear:ElasticNet",
        "ElasticNet",
        2.5,
    ),
    "svm": _comparator(
        "Classical", "SVM", "A support vector machine with an RBF kernel.", "svm:Svm", "Svm", 0.5
    ),
    "random-forest": _comparator(
        "Classical",
        "Random forest",
        "A vote of many decision trees.",
        "random_forest:RandomForest",
        "Tree",
        6,
    ),
    "xgboost": _comparator(
        "Classical",
        "XGBoost",
        "Trees that each mend the errors of those before.",
        "boosting:Xgboost",
        "Xgboost",
        3,
    ),
    "fcnn": _comparator(
        "Classical", "FCNN", "A plain neural network on the joined layers.", "fcnn:Fcnn", "Deep", 1.5
    ),
    "diablo": _comparator(
        "Integration",
        "DIABLO",
        "Sparse components that layers and classes share.",
        "diablo:Diablo",
        "Diablo",
        0.5,
    ),
    "snf-svm": _comparator(
        "Integration", "SNF + SVM", "Fuses the layers' patient similarities.", "snf_svm:SnfSvm", "Snf", 0.7
    ),
    "mogonet": _comparator(
        "Deep",
        "MOGONET",
        "A patient graph for each layer, joined by their votes.",
        "mogonet:Mogonet",
        "Graph",
        3,
    ),
    "mosgat": _comparator(
        "Deep", "MOSGAT", "Graph attention, confidence and self-attention.", "mosgat:Mosgat", "Graph", 4
    ),
    "supreme": _comparator(
        "Deep", "SUPREME", "All features on each layer's patient graph.", "supreme:Supreme", "Graph", 4
    ),
    "mobrca-net": _comparator(
        "Deep",
        "moBRCA-net",
        "Attention over the features of each layer.",
        "mobrca_net:MobrcaNet",
        "Mobrca",
        4.5,
    ),
    "mmdynamics": _comparator(
        "Deep",
        "MMDynamics",
        "Gates on features, and a confidence in each layer.",
        "mmdynamics:MmDynamics",
        "Deep",
        3.5,
    ),
    "clclsa": _comparator(
        "Deep", "CLCLSA", "As MMDynamics, and fills in absent layers.", "clclsa:Clclsa", "Deep", 4
    ),
    "tmc": _comparator("Deep", "TMC", "Joins the layers' evidence by Dempster's rule.", "tmc:Tmc", "Deep", 2),
    "gmu": _comparator("Deep", "GMU", "A learnt gate mixes the layers.", "gmu:Gmu", "Deep", 2),
    "cf": _comparator("Deep", "CF", "The layers' embeddings side by side.", "cf:Cf", "Deep", 1.5),
    "deepmo": _comparator(
        "Deep", "DeepMO", "An encoder for each layer, fused late.", "deepmo:DeepMo", "Deep", 1.5
    ),
    "panel": Entry(
        "Panel",
        "A handful of markers that imitate the stack, for a cheap assay.",
        "panel.model:Panel",
        "panel.settings:PanelSettings",
        cost=8,
        fast_ablation=True,
        panel=True,
    ),
}
PRESETS = {
    "Main models": ("stack", "logistic", "gcoanet", "mogola"),
    "MOGOLA's benchmark": (
        *("mogola", "lasso", "xgboost", "fcnn", "diablo", "cf", "tmc", "gmu", "mogonet", "mmdynamics"),
        *("clclsa", "mosgat"),
    ),
    "GCOA-Net's benchmark": (
        *("gcoanet", "svm", "random-forest", "xgboost", "elastic-net", "snf-svm", "diablo", "deepmo"),
        *("mogonet", "supreme", "mobrca-net"),
    ),
    "All": tuple(name for name, each in MODELS.items() if not each.panel),
}


MAIN_MODELS = PRESETS["Main models"]
# A study names each variant of a model after it, as in "mogola: no gate".
VARIANT = ": "


def base_model(model: str) -> str:
    """The model that a study's variant is made from, or else the model itself."""
    return model.partition(VARIANT)[0]


def entry(model: str) -> Entry:
    """The registry's entry for a model, or for a variant of one."""
    if (model := base_model(model)) not in MODELS:
        raise InputError(f"There is no model '{model}'. The models are {listing(MODELS, len(MODELS))}.")
    return MODELS[model]


def rough_seconds(models: Iterable[str], patients: int, splits: int) -> float:
    """A run's time on two cores, scaled from the example cohort's."""
    return sum(entry(model).cost for model in models) * (splits + 1) * max(0.3, patients / 664) / 2


def title(model: str) -> str:
    """A model's name on a page."""
    base = base_model(model)
    return MODELS[base].title + model.removeprefix(base) if base in MODELS else model


def estimator(model: str) -> type[Model]:
    """A model's class. This may load torch."""
    return _load(entry(model).estimator)


def model_settings(model: str) -> dict[str, Setting]:
    return settings_of(_load(entry(model).settings))


def holds_patients(model: str) -> bool:
    """Whether predicting takes the training patients' measurements, as a kernel or a patient graph does."""
    return getattr(_load(entry(model).settings), "holds_patients", False)


def _load(path: str) -> Any:
    module, name = path.split(":")
    return getattr(import_module(f".{module}", __package__), name)
