"""Runs the Python in the manual, and the example."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [
    page for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")) if BLOCK.search(page.read_text())
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_code_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(compile("\n".join(BLOCK.findall(page.read_text())), page.name, "exec"), names)
    assert np.isfinite(names["volume"]).all()
    assert names["volume"].max() > 0


def test_the_breathing_example_finds_the_motion(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(ROOT / "examples" / "breathing.py"))
    half_a_voxel = names["plane"].spacing[0] / 2
    assert names["tumour_shift"] == pytest.approx((0, -7, 0), abs=half_a_voxel)
    assert (tmp_path / "breathing.png").stat().st_size > 10000
