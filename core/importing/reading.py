"""Any supported file to a grid of numbers or a sheet of text, by the first format that recognises it."""

from collections.abc import Sequence
from pathlib import Path

from .formats import FORMATS
from .formats.format import Proposal, Source
from .formats.mogonet import without_test_labels
from .formats.single_sample import SAMPLE_SHEET, join_samples
from .grid import Grid, Sheet
from .request import LayerRequest

MOST_SHEET_BYTES = 2**28


def read_layer(request: LayerRequest) -> Grid:
    """The numbers in a layer's file, or in its files of single samples."""
    if len(request.files) > 1 or request.files[0].is_dir():
        return join_samples(request)
    with Source(request.files[0], request.part, request.name) as source:
        read = next(each.grid for each in FORMATS if each.grid and each.recognises(source))
        return read(source, request)


def read_sheets(paths: Sequence[Path], part: str = "") -> list[Sheet]:
    return [read_sheet(path, part) for path in without_test_labels(paths)]


def read_sheet(path: Path, part: str = "") -> Sheet:
    """A file of labels or edges, as text."""
    with Source(path, part, limit=MOST_SHEET_BYTES) as source:
        read = next(each.sheet for each in FORMATS if each.sheet and each.recognises(source))
        frame = read(source)
    header = [str(name) for name in frame.columns]
    return Sheet(path.name, header, frame.set_axis(range(len(header)), axis=1), source.notes)


def propose_layers(paths: Sequence[Path]) -> list[LayerRequest]:
    """Sort a heap of files into layers: one for each table, sheet or modality, or set of single samples."""
    found: list[tuple[str, tuple[Path, ...], str]] = []
    joined: dict[str, list[Path]] = {}
    sheets = [path for path in paths if SAMPLE_SHEET.fullmatch(path.name)]
    for path in (path for path in paths if path not in sheets):
        for layer in _layers_in(path):
            if layer.joined:
                joined.setdefault(layer.name, []).append(path)
            else:
                found.append((layer.name or path.name.partition(".")[0] or "layer", (path,), layer.part))
    found += [(name, (*files, *sheets), "") for name, files in joined.items()]
    names = [name[:60] for name, _, _ in found]
    return [
        LayerRequest(f"{name} {place + 1}" if names.count(name) > 1 else name, files, part=part)
        for place, (name, (_, files, part)) in enumerate(zip(names, found, strict=True))
    ]


def propose_labels(paths: Sequence[Path]) -> list[Path]:
    """The files of measurements that bring their own labels."""
    return list(filter(_has_labels, paths))


def _layers_in(path: Path) -> list[Proposal]:
    with Source(path) as source:
        return next(each.layers for each in FORMATS if each.layers and each.recognises(source))(source)


def _has_labels(path: Path) -> bool:
    with Source(path) as source:
        has_labels = next(each.has_labels for each in FORMATS if each.has_labels and each.recognises(source))
        return has_labels(source)
