"""Installing the package in fresh environments outside the checkout. These fetch from PyPI."""

import os
import shutil
import sys
import zipfile

import pytest
from support import ROOT, run_command

pytestmark = pytest.mark.install

CLEAN_ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PENREG_LIBRARY")
}

# Run after `first`, which sets the order in which the libraries load.
PROGRAM = """
{first}
import os, sys, numpy as np, penreg
X = np.random.default_rng(0).normal(size=(900, 300))
y = X[:, 0] - X[:, 1]
ridge = penreg.fit(X, y, l1_ratio=0, lambdas=[1, 9], intercept=False, standardize=False)
assert np.allclose(ridge.coef[1], np.linalg.solve(X.T @ X + 9 * np.eye(300), X.T @ y))
assert np.allclose(penreg.cv(X, y).predict(X), y, atol=0.01)
{last}
assert penreg.__file__.startswith(sys.prefix)
loaded = {{line.split()[-1] for line in open("/proc/self/maps") if "blas" in line}}
assert all(library.startswith(sys.prefix) for library in loaded), loaded
assert any(library.startswith(os.path.dirname(penreg.__file__)) for library in loaded), loaded
"""
USE_SCIPY = "import numpy, scipy.linalg; assert scipy.linalg.svdvals(numpy.eye(400)).min() > 0.99"
LOAD_PENREG = (
    "import ctypes, importlib.util as u\n"  # even before NumPy, which `import penreg` would load
    "ctypes.CDLL(u.find_spec('penreg').submodule_search_locations[0] + '/libpenreg.so')"
)


def create_venv(directory, *requirements):
    run_command(sys.executable, "-m", "venv", "--without-pip", directory / "venv")
    return install_packages(directory / "venv/bin/python", *requirements)


def install_packages(python, *requirements):
    pip = [sys.executable, "-m", "pip", "--python", python]
    run_command(*pip, "install", "--no-compile", *requirements, env=CLEAN_ENVIRONMENT)
    return python


def assert_fits(python, first="", last=""):
    run_command(
        python,
        "-c",
        PROGRAM.format(first=first, last=last),
        env=CLEAN_ENVIRONMENT,
        cwd=python.parent,
    )


def assert_fits_with_scipy(python):
    assert_fits(python, first=USE_SCIPY, last=USE_SCIPY)
    assert_fits(python, first=LOAD_PENREG, last=USE_SCIPY)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """An sdist of the checkout, and a wheel built from that sdist."""
    directory = tmp_path_factory.mktemp("dist")
    run_command(
        sys.executable,
        "-m",
        "build",
        "--outdir",
        directory,
        ROOT,
        env=CLEAN_ENVIRONMENT,
        cwd=directory,
    )
    return {"wheel": next(directory.glob("*.whl")), "sdist": next(directory.glob("*.tar.gz"))}


def test_wheel_contains_type_marker_and_licenses(dist):
    names = zipfile.ZipFile(dist["wheel"]).namelist()
    assert "-py3-none-linux_" in dist["wheel"].name
    assert {"penreg/py.typed", "penreg/openblas/LICENSE.txt"} <= set(names)
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)


@pytest.mark.parametrize("numpy", ["numpy==1.26.*", "numpy>=2"])
def test_wheel_works_with_pypi_numpy_and_scipy(dist, numpy, tmp_path):
    if numpy.startswith("numpy==1") and sys.version_info >= (3, 13):
        pytest.skip("NumPy 1.26 has no wheels for this Python")
    assert_fits_with_scipy(create_venv(tmp_path, dist["wheel"], numpy, "scipy"))


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_wheel_works_with_conda_forge_numpy_and_scipy(dist, tmp_path):
    packages = ["python", "numpy", "scipy", "narwhals", "tqdm"]
    run_command(
        "micromamba", "create", "-qy", "-p", tmp_path / "env", "-c", "conda-forge", *packages
    )
    assert_fits_with_scipy(install_packages(tmp_path / "env/bin/python", dist["wheel"]))


def test_sdist_installs(dist, tmp_path):
    assert_fits(create_venv(tmp_path, dist["sdist"]))


def test_git_url_installs(tmp_path):
    assert_fits(create_venv(tmp_path, f"git+{ROOT.as_uri()}"))
