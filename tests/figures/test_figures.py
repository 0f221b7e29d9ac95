"""The figures that Python users ask for by name."""

import pytest

from core import api


@pytest.mark.parametrize("name", ["folds", "confusion", "reliability", "markers", "subnetwork"])
def test_each_figure_for_notebooks_is_drawn(run, name):
    assert api.figure(run, name).data
