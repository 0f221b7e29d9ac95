"""One new patient's call on a printable page. It names no training patient."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..common.errors import InputError
from ..common.wording import listing
from ..explain.attribution import patient_evidence
from ..figures.quality import sample_map
from ..figures.what_if import probability_bars
from ..kinds import KINDS
from ..models.differentiable import Differentiable
from ..models.registry import title
from ..prediction.checks import strongest_layers
from ..prediction.scoring import UNLIKE_EVERY_CLASS, Prediction, feature_names
from .markup import bullets, drawn, page, table, tag

SHOWN = 5
NOTICE = "For research only. This is no diagnosis, and must not guide a patient's care."


def patient_sheet(found: Prediction, sample: str = "") -> str:
    """`sample` may be left out if there is only one."""
    calls = found.calls.set_index("sample")
    if (sample := sample or (calls.index[0] if len(calls) == 1 else "")) not in calls.index:
        raise InputError(f"Name the patient whose sheet you want, among {listing(calls.index)}.")
    call, classes = calls.loc[sample], found.predictor.model.classes_.tolist()
    model = "A linear model of ranks" if found.by_rank else title(found.predictor.name)
    parts = [tag("h1", sample), tag("p", NOTICE)]
    if call["status"] == "refused":
        return page(sample, [*parts, tag("h2", "No call"), tag("p", call["reason"])])
    probabilities = call.filter(regex="^p:").astype(float)
    verdict = "Called" if call["status"] == "called" else "Deferred. The likeliest class is"
    parts += [
        tag("h2", f"{verdict} {call['predicted']}, at {probabilities.max():.0%}"),
        tag(
            "p",
            f"{call['reason']} Not ruled out: {call['set']}. {model} made the call, from {call['layers']}.",
        ),
        drawn(
            probability_bars(probabilities, classes).update_layout(height=50 + 22 * len(classes), margin_t=0)
        ),
        *_evidence(found, sample, classes.index(call["predicted"])),
        *_place(found, sample, classes),
        tag("h3", "Checks"),
        bullets("ul", list(_checks(found, call))),
    ]
    return page(sample, parts)


def _evidence(found: Prediction, sample: str, target: int) -> Iterator[str]:
    if not isinstance(model := found.predictor.model, Differentiable):
        return
    inputs = model.inputs(found.seen.take([sample]))
    scores, levels = patient_evidence(model, inputs, np.array([target]))[0], np.hstack(inputs.values)[0]
    names = [
        f"{name} is {'high' if level > 0 else 'low'}"
        for name, level in zip(feature_names(found.predictor), levels, strict=True)
    ]
    sides = {
        heading: pd.Series([names[n] for n in np.argsort(-signed)[:SHOWN] if signed[n] > 0], dtype="str")
        for heading, signed in (("For the call", scores), ("Against it", -scores))
    }
    yield table(pd.DataFrame(sides).fillna(""))


def _place(found: Prediction, sample: str, classes: list[str]) -> Iterator[str]:
    """The two leading components of the markers of her strongest layer."""
    own, training = found.seen.take([sample]), found.predictor.training
    layers = [name for name in strongest_layers(found.predictor, own) if len(own.layers[name].values)]
    if training is None or not layers:
        return
    scaler, layer = found.predictor.model.scaler_, layers[0]
    markers = scaler.moments[layer].index.intersection(strongest_layers(found.predictor, own)[layer].features)
    training, place = training.measured([layer]), scaler.layers.index(layer)
    others, hers = (
        scaler.transform(each).values[place][:, scaler.moments[layer].index.get_indexer(markers)]
        for each in (training, own)
    )
    axes = np.linalg.svd(others, full_matrices=False)[2][:2].T
    axes = np.pad(axes, [(0, 0), (0, 2 - axes.shape[1])])
    points = pd.DataFrame(others @ axes, columns=["x", "y"])
    figure = sample_map(points, training.labels.reset_index(drop=True), classes, ["", ""])
    x, y = (hers @ axes).T
    marker = {"symbol": "star", "size": 20, "color": "black", "line": {"color": "white", "width": 1}}
    figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name="This patient")
    yield tag("h3", f"Among the training patients, by {len(markers)} markers of {layer}")
    yield drawn(figure.update_traces(hoverinfo="skip").update_layout(height=250))


def _checks(found: Prediction, call: pd.Series) -> Iterator[str]:
    yield f"Passed: few enough of her values are blank ({call['filled']:.1%})."
    layers = [name for name, layer in found.seen.layers.items() if call.name in layer.values.index]
    if levels := [name for name in layers if KINDS[found.seen.layers[name].kind].levels]:
        what = "ranks are like" if found.by_rank else "scale and pattern are like"
        yield f"Passed: in {', '.join(levels)}, her {what} those of the training samples."
    if call["reason"] == UNLIKE_EVERY_CLASS:
        yield "Failed: she is unlike every class that the model knows."
    elif not found.by_rank and set(layers) & set(strongest_layers(found.predictor, found.seen)):
        yield "Passed: she is like at least one class that the model knows."
    else:
        yield "Not checked: whether she is of a class that the model never saw."
    if call["trained_on"]:
        yield "The model was trained on her, so this call says nothing of its accuracy."
    if found.predictor.caveat:
        yield found.predictor.caveat
