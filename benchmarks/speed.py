"""Measure the tables of docs/speed.md again: `python -m benchmarks.speed [TABLE ...]`."""

import re
import sys
from importlib import import_module

from core.io.storage import ROOT

from .shared import markdown

# Each table's module. They are loaded on use, as every new process would load this file's imports too.
TABLES = {
    "app": "app",
    "small_jobs": "small_jobs",
    "against_r": "small_jobs",
    "features": "features",
    "explaining": "models",
    "step": "paper_size",
    "whole_fit": "paper_size",
    "scaling": "models",
    "importing": "importing",
    "own_code": "own_code",
}


def main(names: list[str]) -> None:
    page = ROOT / "docs" / "speed.md"
    for name in names or TABLES:
        rows = getattr(import_module(f".{TABLES[name]}", __package__), name)()
        print(table := markdown(rows), flush=True)
        before, mark, after = re.split(rf"(<!-- {name} -->\n)(?:\|.*\n)*", page.read_text(encoding="utf-8"))
        page.write_text(f"{before}{mark}{table}\n{after}", encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
