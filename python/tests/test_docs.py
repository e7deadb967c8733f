"""Every Python block of the manual runs, and the reference lists the whole public API."""

import inspect
import sys

import numpy as np
import penreg
import pytest
from matplotlib import pyplot
from support import ROOT, read_code_blocks, run_blocks, run_command

IMAGES = ROOT / "docs/images"
PAGES = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if read_code_blocks(page)]


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_python_blocks_of_page_run(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    assert len(run_blocks(page)) > 2
    pyplot.close("all")


def test_readme_example_reproduces_plots(tmp_path, monkeypatch):
    run_command(sys.executable, ROOT / "python/examples/plots.py", tmp_path)
    monkeypatch.chdir(ROOT)
    pyplot.close("all")
    run_blocks(ROOT / "README.md")
    for name, number in zip(("path.png", "cv.png"), pyplot.get_fignums(), strict=True):
        pyplot.figure(number).savefig(tmp_path / "readme.png", dpi=110)
        actual = pyplot.imread(tmp_path / "readme.png")
        assert np.array_equal(actual, pyplot.imread(tmp_path / name))
        assert actual.shape == pyplot.imread(IMAGES / name).shape
    pyplot.close("all")


def test_reference_lists_every_option_and_member():
    reference = (ROOT / "docs/python.md").read_text()
    names = {*penreg.__all__, *inspect.signature(penreg.fit).parameters}
    names |= inspect.signature(penreg.cv).parameters.keys() - {"fit_options"}
    for cls in (penreg.Path, penreg.CrossValidation, penreg.Moments):
        names |= {name for name in dir(cls) if not name.startswith("_")}
    assert [name for name in sorted(names) if name not in reference] == []
