from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest

from core.common.settings import settings_of
from core.importing.pipeline import import_cohort
from core.importing.request import ImportRequest, LayerRequest
from tests.synthetic import tables


@dataclass
class Files:
    """A table of 30 samples × 20 genes and its labels, to be changed and imported."""

    folder: Path
    table: pd.DataFrame
    sheet: pd.DataFrame

    def write(self, name, content):
        path = self.folder / name
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index_label="id")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def cohort(self, table=None, sheet=None, layer="mrna", more=(), **options):
        table = self.write("table.csv", self.table if table is None else table)
        sheet = self.write("labels.csv", self.sheet if sheet is None else sheet)
        own = {name: options.pop(name) for name in settings_of(LayerRequest) if name in options}
        return import_cohort(
            ImportRequest((LayerRequest(layer, (table,), **own), *more), (sheet,), **options)
        )

    def values(self, *arguments, **options):
        return next(iter(self.cohort(*arguments, **options).layers.values())).values

    def layer(self, name, table):
        return LayerRequest(name, (self.write(f"{name}.csv", table),))


@pytest.fixture
def files(tmp_path):
    layers, sheet = tables(30)
    return Files(tmp_path, layers["mrna"].values, sheet)


def said(cohort):
    return " ".join(map(str, cohort.report.notes))
