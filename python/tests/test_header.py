"""The ctypes declarations and constants match penreg.h."""

import ctypes
import inspect
import re

import penreg
import pytest
from penreg import _cv, _data, _library, _metadata, _moments, _options, _path
from support import ROOT, run_python

HEADER = re.sub(r"/\*.*?\*/", "", (ROOT / "include/penreg.h").read_text(), flags=re.DOTALL)
FUNCTIONS = re.findall(r"^PENREG_API ([^(]+?)penreg_(\w+)\(([^)]*)\);", HEADER, re.MULTILINE)
SIMPLE_API = {"ridge", "lasso", "elastic_net", "status_text"}  # fit() covers these
C_ONLY = {"path_save", "cv_save", "moments_save", "metadata_copy"}  # Labels holds the metadata


def parse_enumerators(prefix):
    found = re.findall(rf"PENREG_{prefix}(\w+) = (-?\d+)", HEADER)
    assert found
    return {name: int(value) for name, value in found}


def classify_parameter(c_parameter):
    """Return the calling-convention class of a C parameter."""
    if "*" in c_parameter or "penreg_progress" in c_parameter:
        return "pointer"
    return c_parameter.split()[0] if c_parameter.split()[0] in ("double", "int64_t") else "int"


def test_function_signatures_match_header():
    scalars = {ctypes.c_double: "double", ctypes.c_int64: "int64_t", ctypes.c_int: "int"}
    assert len(FUNCTIONS) == HEADER.count("\nPENREG_API")
    for result, name, parameters in FUNCTIONS:
        if name not in SIMPLE_API | C_ONLY:
            function = getattr(_library.lib, f"penreg_{name}")
            actual = [t for t in (function.restype, *function.argtypes) if t is not None]
            expected = [p for p in (result.strip(), *parameters.split(",")) if p != "void"]
            assert [scalars.get(t, "pointer") for t in actual] == [
                *map(classify_parameter, expected)
            ], name


def test_option_keys_match_header():
    keys = _options.SCALAR_KEYS | _options.ARRAY_KEYS
    assert {name.upper(): key for name, key in keys.items()} == parse_enumerators("OPT_")


@pytest.mark.parametrize(
    ("module", "prefix"),
    [
        (_path, "PATH_"),
        (_cv, "CV_"),
        (_moments, "MOMENTS_"),
        (_metadata, "METADATA_"),
        (_metadata, "LABEL_"),
    ],
)
def test_field_keys_match_header(module, prefix):
    assert parse_enumerators(prefix).items() <= vars(module).items()


def test_enum_values_and_type_codes_match_header():
    values = parse_enumerators("")
    prefixes = {
        "family": "",
        "scale": "",
        "solver": "SOLVER_",
        "metric": "METRIC_",
        "rule": "RULE_",
    }
    for name, prefix in prefixes.items():
        for index, member in enumerate(_options.ENUM_NAMES[name]):
            assert values[prefix + member.upper()] == index
    for name in ("COLUMN_NAMES", "TARGET_NAMES", "CLASS_LABELS"):
        assert values[name] == getattr(_metadata, name)
    types = [values[name] for name in ("DOUBLE", "FLOAT", "INT8", "INT32", "INT64")]
    assert [*_data.VALUE_TYPES.values(), *_data.INDEX_TYPES.values()] == types


@pytest.mark.parametrize("function", [penreg.fit, penreg.cv])
def test_signature_defaults_match_library_defaults(function):
    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
    }
    default_options = _options.create_options({})
    for name in defaults.keys() & _options.SCALAR_KEYS.keys():
        value = ctypes.c_double()
        _library.check_status(
            _library.lib.penreg_options_get(default_options, _options.SCALAR_KEYS[name], value)
        )
        automatic = -1 if name == "scale_response" else 0
        default = defaults[name]
        assert value.value == (
            automatic if default is None else _options._parse_scalar(name, default)
        )


def test_handle_of_wrong_type_is_rejected():
    with pytest.raises(ctypes.ArgumentError):
        _library.lib.penreg_path_cols(_options.create_options({}))


def test_version_matches_header():
    assert penreg.__version__ == ".".join(re.findall(r"PENREG_VERSION_\w+ (\d+)", HEADER))
    assert penreg.blas_core().isalnum()


def test_import_and_fit_load_no_optional_dependency():
    code = "import sys, penreg; print(penreg.cv([[1], [2], [4]], [1, 2, 3]), *sys.modules)"
    loaded = set(run_python(code).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "pandas", "sklearn", "matplotlib", "tqdm"}
