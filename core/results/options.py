"""The options that tables of several files share."""

from collections.abc import Collection, Sequence
from typing import Annotated

from ..common.settings import option
from ..explain.biomarkers import METHODS
from ..explain.subnetwork import EDGE_METHODS

Models = Annotated[
    Sequence[str], option("Repeat for several. By default, all that have finished.", flag="model")
]
Subtype = Annotated[str | None, option("Only this class.", flag="class")]
Without = Annotated[Collection[str], option("Mask this layer. Repeat for several.")]
Sample = Annotated[str, option("The patient to look at.")]
Level = Annotated[float, option("How often a prediction set should hold the true class.", (0, 1))]
Method = Annotated[str, option(f"For markers: {', '.join(METHODS)}. For edges: {' or '.join(EDGE_METHODS)}.")]
MarkerLayer = Annotated[str, option("Only this layer. For pathways, hubs and drugs it is mRNA by default.")]
