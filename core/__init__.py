"""Everything Subtyper does, free of Streamlit.

Its name is `core` in the app, the worker and the tests. Installed, it is reached as `subtyper.core`, and that
gives the very same modules, so there is only ever one of each class. Only a program that has a `core` of its
own gets them under the long name instead, which is why imports inside this package are relative.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType


class _SameModules(MetaPathFinder, Loader):
    """Answers an import of `subtyper.core.X` with `core.X`."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not name.startswith("subtyper.core.") or name.endswith(".__main__"):
            return None
        if spec := PathFinder.find_spec(name, path):
            spec.loader = self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(module.__name__.removeprefix("subtyper."))


def _take_short_name() -> None:
    found = find_spec("core")
    if found and not (found.origin and Path(found.origin).samefile(__file__)):
        return
    if "core" not in sys.modules:
        spec = spec_from_file_location("core", __file__)
        assert spec is not None
        sys.modules["core"] = module_from_spec(spec)
    sys.meta_path.insert(0, _SameModules())
    sys.modules[__name__] = sys.modules["core"]


if __name__ == "subtyper.core":
    _take_short_name()
