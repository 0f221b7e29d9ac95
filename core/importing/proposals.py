"""Sort a heap of files into layers and labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..io.archives import is_archive
from .folders import GENE_MAP, assays_in
from .formats.format import Proposal, Source
from .formats.gdc import SAMPLE_SHEET
from .parsing.workbook import is_workbook
from .reading import format_for
from .request import LayerRequest

# A layer of this name stands for every layer that its file holds.
ALL = "all"


def propose_layers(paths: Sequence[Path]) -> list[LayerRequest]:
    """A layer for each table, sheet or modality, or set of single samples."""
    found: list[tuple[str, tuple[Path, ...], str]] = []
    joined: dict[str, list[Path]] = {}
    sheets = [path for path in paths if SAMPLE_SHEET.fullmatch(path.name)]
    maps = [path for path in paths if GENE_MAP.fullmatch(path.name) and len(paths) > 1]
    for path in (path for path in paths if path not in (*sheets, *maps)):
        for layer in _layers_in(path):
            if layer.joined:
                joined.setdefault(layer.name, []).append(path)
            elif not layer.skipped:
                helpers = (*maps, *sheets) if is_archive(path) else maps
                found.append(
                    (layer.name or path.name.partition(".")[0] or "layer", (path, *helpers), layer.part)
                )
    found += [(name, (*files, *sheets, *maps), "") for name, files in joined.items()]
    names = [name[:60] for name, _, _ in found]
    return [
        LayerRequest(f"{name} {place + 1}" if names.count(name) > 1 else name, files, part=part)
        for place, (name, (_, files, part)) in enumerate(zip(names, found, strict=True))
    ]


def skipped_parts(paths: Sequence[Path]) -> list[str]:
    """The sheets that `propose_layers` passes over as neither measurements nor labels."""
    books = filter(is_workbook, paths)
    return [f"{layer.part} ({path.name})" for path in books for layer in _layers_in(path) if layer.skipped]


def propose_labels(paths: Sequence[Path]) -> list[Path]:
    """The files of measurements that bring their own labels."""
    return list(filter(_has_labels, paths))


def spelt_out(layers: Sequence[LayerRequest]) -> list[LayerRequest]:
    """The layers, with one that is named `all` replaced by those of its file, if that has several."""
    found = []
    for layer in layers:
        whole = layer.name == ALL and not layer.part and len(layer.files) == 1 and layer.files[0].is_file()
        parts = propose_layers(layer.files) if whole else []
        found += (
            [replace(layer, name=each.name, part=each.part) for each in parts] if len(parts) > 1 else [layer]
        )
    return found


def _layers_in(path: Path) -> list[Proposal]:
    if is_archive(path):
        return [Proposal(assay, assay) for assay in assays_in(path)] or [Proposal()]
    with Source(path) as source:
        return format_for(source, "layers").layers(source)


def _has_labels(path: Path) -> bool:
    if is_archive(path) or SAMPLE_SHEET.fullmatch(path.name):
        return False
    with Source(path) as source:
        return format_for(source, "has_labels").has_labels(source)
