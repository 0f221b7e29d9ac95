"""Measure the tables of docs/speed.md again: `python -m benchmarks.speed [TABLE ...]`."""

import re
import sys

from core.storage import ROOT

from .app import app
from .features import features
from .importing import importing
from .models import explaining, scaling
from .paper_size import step, whole_fit
from .shared import markdown

TABLES = {table.__name__: table for table in (app, features, explaining, step, whole_fit, scaling, importing)}


def main(names: list[str]) -> None:
    page = ROOT / "docs" / "speed.md"
    for name in names or TABLES:
        print(table := markdown(TABLES[name]()), flush=True)
        before, mark, after = re.split(rf"(<!-- {name} -->\n)(?:\|.*\n)*", page.read_text(encoding="utf-8"))
        page.write_text(f"{before}{mark}{table}\n{after}", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
