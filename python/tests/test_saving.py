"""Pickles and the C library's serialization format."""

import copy
import datetime
import pathlib
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import penreg
import pytest
from penreg._label_json import load_label
from penreg._library import lib
from support import ROOT, assert_near, make_problem, run_command


@pytest.fixture(params=["path", "cv", "path of a cv", "one target", "search"])
def result(request, diabetes):
    X, y = diabetes
    return {
        "path": lambda: penreg.fit(X, y),
        "cv": lambda: penreg.cv(X, y, rule="1se"),
        "path of a cv": lambda: penreg.cv(X, y, l1_ratio=0).path,
        "one target": lambda: penreg.cv(X, np.c_[y, -y], l1_ratio=0)[1],
        "search": lambda: penreg.cv(X, np.c_[y, -y], l1_ratio=[0.1, 1]),
    }[request.param]()


def reload_from_bytes(model):
    return type(model).from_bytes(model.to_bytes())


@pytest.mark.parametrize("clone", [lambda x: pickle.loads(pickle.dumps(x)), copy.deepcopy])
def test_clone_preserves_model_names_and_rule(result, clone, diabetes):
    X, _ = diabetes
    loaded = clone(result)
    assert repr(loaded) == repr(result)
    assert loaded.names == result.names
    assert np.array_equal(loaded.predict(X), result.predict(X))


def test_pickle_contains_serialized_bytes_and_no_cached_arrays(diabetes):
    path = penreg.fit(*diabetes)
    size = len(pickle.dumps(path))
    assert path.coef.any()
    assert len(pickle.dumps(path)) == size
    assert path._handle.to_bytes() in pickle.dumps(path)


def test_from_bytes_uses_given_names(diabetes):
    X, y = diabetes
    result = penreg.cv(X, y)
    loaded = penreg.CrossValidation.from_bytes(bytearray(result.to_bytes()), X.columns)
    assert loaded.to_pandas().equals(result.to_pandas())
    with pytest.raises(ValueError, match="2 names for 10"):
        penreg.CrossValidation.from_bytes(result.to_bytes(), ["a", "b"])


def test_deserialized_moments_accept_more_rows(diabetes):
    X, y = diabetes
    moments = penreg.Moments().add(X[:99], y[:99])
    copies = [pickle.loads(pickle.dumps(moments)), penreg.Moments.from_bytes(moments.to_bytes())]
    assert len({item.add(X[99:], y[99:]).to_bytes() for item in [moments, *copies]}) == 1
    assert pickle.loads(pickle.dumps(penreg.Moments())).rows == 0


def test_corrupt_bytes_or_wrong_object_type_are_rejected():
    serialized = penreg.fit(*make_problem(20, 3)).to_bytes()
    for corrupt in (
        b"",
        serialized[:-1],
        serialized[:99] + bytes([serialized[99] ^ 1]) + serialized[100:],
    ):
        with pytest.raises(ValueError):
            penreg.Path.from_bytes(corrupt)
    with pytest.raises(ValueError):
        penreg.Moments.from_bytes(serialized)


def test_model_fitted_in_python_predicts_identically_in_c(tmp_path):
    X, y = make_problem(60, 12, "binomial")
    path = penreg.fit(X, y, family="binomial", l1_ratio=0.5)
    (tmp_path / "model").write_bytes(path.to_bytes())
    X.tofile(tmp_path / "x")
    library = pathlib.Path(lib._name).resolve()
    source, link_flags = ROOT / "python/tests/predict.c", [library, f"-Wl,-rpath,{library.parent}"]
    run_command("cc", "-I", ROOT / "include", source, *link_flags, "-o", tmp_path / "predict")
    output = run_command("./predict", "model", "x", 60, cwd=tmp_path)
    assert list(map(float, output.split())) == path.predict(X, index=-1).tolist()


@pytest.mark.parametrize("l1_ratio", [1, 0, [0.5, 1]])
def test_from_bytes_keeps_the_one_se_rule(l1_ratio):
    X, y = make_problem(60, 20)
    result = penreg.cv(X, y, rule="1se", l1_ratio=l1_ratio)
    assert result.lambda_1se > result.lambda_min
    for model in (result, result.candidates[0], result.with_rule("min")):
        loaded = reload_from_bytes(model)
        assert loaded.rule == model.rule
        assert np.array_equal(loaded.predict(X), model.predict(X))
    assert reload_from_bytes(reload_from_bytes(result).with_rule("min")).rule == "min"


@pytest.mark.parametrize("targets", [["u"], ["u", "v"]])
def test_from_bytes_keeps_names_and_the_target_axis(diabetes, targets):
    X, y = diabetes
    Y = pd.DataFrame(dict.fromkeys(targets, y))
    result = penreg.cv(X, Y)
    for model in (result, result.path):
        assert np.array_equal(reload_from_bytes(model).predict(X.iloc[:, ::-1]), model.predict(X))
    assert reload_from_bytes(result).to_pandas().equals(result.to_pandas())
    moments = reload_from_bytes(penreg.Moments().add(X, Y))
    assert list(penreg.cv([moments, moments]).to_pandas().index) == targets


def test_names_given_to_from_bytes_replace_the_saved_ones(diabetes):
    renamed = penreg.Path.from_bytes(penreg.fit(*diabetes).to_bytes(), "abcdefghij")
    assert renamed.names == reload_from_bytes(renamed).names == tuple("abcdefghij")


def fit_with_names(names):
    X, y = make_problem(30, len(names))
    frame = pd.DataFrame(X, columns=pd.Index(names, dtype=object, tupleize_cols=False))
    return penreg.fit(frame, y, lambdas=1), frame


@pytest.mark.parametrize(
    "names",
    [
        ["1", 1, 1.5, False, "", "größe"],
        ["a\0b", "a", "\udc80", b"a", 2**70, -(2**63)],
        [("a", 1), ("a", 2.5), ("b", (None, True))],
        [datetime.date(2024, 1, 1), datetime.datetime(2024, 1, 2, 3), float("inf")],
    ],
)
def test_names_keep_their_values_and_types(names):
    path, frame = fit_with_names(names)
    loaded = reload_from_bytes(path)
    assert repr(loaded.names) == repr(tuple(names))
    assert np.array_equal(loaded.predict(frame.iloc[:, ::-1]), path.predict(frame))


@pytest.mark.parametrize(
    "columns",
    [
        pd.date_range("2024-03-30", periods=3),
        pd.date_range("2024-03-30", periods=3, tz="UTC"),
        pd.MultiIndex.from_product([["a"], [1, 2, 3]]),
        pd.Index([np.int64(7), np.float32(0.5), np.str_("a")], dtype=object),
    ],
)
def test_pandas_and_numpy_names_still_match_after_loading(columns):
    X, y = make_problem(30, 3)
    frame = pd.DataFrame(X, columns=columns)
    path = penreg.fit(frame, y, lambdas=1)
    assert np.array_equal(reload_from_bytes(path).predict(frame.iloc[:, ::-1]), path.predict(frame))


@pytest.mark.parametrize(
    "names",
    [pd.interval_range(0, 3), pd.date_range("2024-01-01 00:00:00.000000001", periods=3, freq="ns")],
)
def test_names_of_other_types_match_only_in_the_saved_order(names):
    path, frame = fit_with_names(list(names))
    loaded = reload_from_bytes(reload_from_bytes(path))
    assert np.array_equal(loaded.predict(frame), path.predict(frame))
    for other in (frame.iloc[:, ::-1], frame.rename(columns=str)):
        with pytest.raises(ValueError, match="columns"):
            loaded.predict(other)


@pytest.mark.parametrize("text", [b"[", b"{}", b'{"set": "1"}', b'{"date": 1}', b"[" * 10**6])
def test_invalid_json_label_is_rejected(text):
    with pytest.raises(ValueError, match="invalid JSON label"):
        load_label(text)


def test_threads_save_one_result_with_different_rules(diabetes):
    result = penreg.cv(*diabetes)
    rules = ["min", "1se"] * 50
    with ThreadPoolExecutor(4) as executor:
        loaded = executor.map(lambda rule: reload_from_bytes(result.with_rule(rule)), rules)
    assert [model.rule for model in loaded] == rules


def test_labels_serialized_by_c_load_in_python():
    serialized = (ROOT / "tests/data/saved/binomial_cv.v2").read_bytes()
    result = penreg.CrossValidation.from_bytes(serialized)
    assert (result.names, result.classes) == (("größe", -(2**63), 0.1), (("a", 1), ""))
    assert result.to_bytes() == serialized


RELEASE_1_0 = pickle.loads((ROOT / "tests/data/pickles/1.0.0.pickle").read_bytes())


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize("name", RELEASE_1_0["records"])
def test_pickles_from_release_1_0_keep_attributes_and_predictions(name):
    record = RELEASE_1_0["records"][name]
    model = pickle.loads(record["pickle"])
    for attribute, expected in record["attributes"].items():
        actual = getattr(model, attribute)
        if np.asarray(expected).dtype.kind == "f":
            np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-14, strict=True)
        else:
            np.testing.assert_equal(actual, expected)
    if record["predictions"] is not None:
        frame = pd.DataFrame(RELEASE_1_0["X"], columns=["a", "b", "c"])
        assert_near(model.predict(frame), record["predictions"], 1e-12)
    assert repr(pickle.loads(pickle.dumps(model))) == repr(model)


def test_moments_from_release_1_0_accept_more_rows():
    X, Y = np.array(RELEASE_1_0["X"]), np.array(RELEASE_1_0["Y"])
    moments = pickle.loads(RELEASE_1_0["records"]["moments"]["pickle"]).add(X, Y)
    options = {"lambdas": 1, "tol": 1e-12}
    expected = penreg.fit(X, Y, weights=np.full(len(X), 2), **options)
    assert_near(penreg.fit(moments, **options).coef, expected.coef)
