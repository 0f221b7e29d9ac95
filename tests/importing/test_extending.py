"""A format and a kind of layer each take one declaration and one line, as docs/architecture.md says."""

import io

import pandas as pd

from core.importing import reading
from core.importing.formats.format import Format
from core.importing.parsing.frames import frame_grid
from core.kinds import KINDS
from core.kinds.kind import Kind, Relation


def test_a_new_format_is_read(files, monkeypatch):
    def grid(source, request):
        return frame_grid(pd.read_json(io.StringIO(source.path.read_text())), source.path, request)

    records = Format(recognises=lambda source: source.path.read_bytes().startswith(b"[{"), grid=grid)
    monkeypatch.setattr(reading, "FORMATS", (records, *reading.FORMATS))
    found = files.values(files.table.reset_index().to_json(orient="records"))
    pd.testing.assert_frame_equal(found, files.table.astype("float32"), check_names=False)


def test_a_new_kind_is_recognised_scaled_and_linked(files, monkeypatch):
    dosage = Relation("dosage", lambda matches, genes, databases: matches)
    kind = Kind(name="dose", hint="dose", likely_scale=lambda found: "as-is", relation=dosage)
    monkeypatch.setitem(KINDS, kind.name, kind)
    cohort = files.cohort(more=[files.layer("doses", files.table.iloc[:, :4] + 1)])
    assert (cohort.layers["doses"].kind, cohort.layers["doses"].recipe["scale"]) == ("dose", "as-is")
    assert cohort.graph.edges["relation"].tolist() == ["dosage"] * 4
