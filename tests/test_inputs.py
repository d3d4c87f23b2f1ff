"""Every way to hold the same numbers gives the same bits, and bad input a clear error."""

import ctypes
import re
import tracemalloc
from array import array
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from cases import bits, fitted_bits, make

from perceptron_ref import (
    BackendError,
    InputError,
    KernelPerceptron,
    NotFittedError,
    NumericOverflowError,
    Perceptron,
    load,
    polynomial_features,
)

NAN, INF = float("nan"), float("inf")
X4, Y4 = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


def misaligned(X):
    return np.frombuffer(b"." + X.tobytes(), offset=1).reshape(X.shape)


FORMS = {
    "lists": np.ndarray.tolist,
    "tuples": lambda X: tuple(map(tuple, X.tolist())),
    "generator": lambda X: (iter(row) for row in X.tolist()),
    "rows of arrays": list,
    "rows of array.array": lambda X: [array("d", row) for row in X],
    "fractions": lambda X: [[Fraction(v) for v in row] for row in X],
    "decimals": lambda X: [[Decimal(v) for v in row] for row in X],
    "memoryview": memoryview,
    "strided memoryview": lambda X: memoryview(np.repeat(X, 2, axis=1)[:, ::2]),
    "big-endian memoryview": lambda X: memoryview(X.astype(">i4")),
    "misaligned memoryview": lambda X: memoryview(b"." + X.tobytes())[1:].cast("d", X.shape),
    "ctypes": lambda X: (ctypes.c_double * X.shape[1] * len(X)).from_buffer_copy(X),
    "fortran": np.asfortranarray,
    "reversed strides": lambda X: X[::-1, ::-1].copy()[::-1, ::-1],
    "read-only": read_only,
    "misaligned": misaligned,
    "masked": np.ma.array,
    **{
        dtype: lambda X, dtype=dtype: X.astype(dtype)
        for dtype in (">f8", "f4", "f2", "g", "i1", "u1", "i2", "i4", "u8", "O")
    },
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_bits(backend, form):
    X, y = make("integers", 21, 19)
    X = (X + 1) * 50
    expected = Perceptron(backend=backend, max_iter=5, eta0=0.1).fit(X, y)
    model = Perceptron(backend=backend, max_iter=5, eta0=0.1).fit(form(X), iter(y))
    assert fitted_bits(model) == fitted_bits(expected)
    assert bits(model.decision_function(form(X))) == bits(expected.decision_function(X))


def test_a_c_ordered_array_is_neither_copied_nor_changed():
    from perceptron_ref.data.inputs import read_rows

    X, y = make("normal", 5000, 100)
    before, start = X.copy(), np.ones(100)
    assert np.shares_memory(X, read_rows(X).rows.values)
    Perceptron(backend="c", max_iter=1).fit(X[:9], y[:9])
    tracemalloc.start()
    Perceptron(backend="c", max_iter=1, scale="standard").fit(X, y, coef_init=start).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10
    assert np.array_equal(X, before)
    assert np.array_equal(start, np.ones(100))


def test_lists_give_lists_and_arrays_give_arrays(backend):
    for form, kind in ((list, list), (np.array, np.ndarray)):
        model = Perceptron(backend=backend).fit(form(X4), form(Y4))
        results = [model.coef_, model.intercept_, model.classes_, model.mistakes_]
        results += [
            model.predict(form(X4)),
            model.predict(form(X4[:1])),
            model.decision_function(form(X4)),
        ]
        assert {type(result) for result in results} == {kind}
    for X in (X4, X4[:1], X4[:1]):  # or `predict(rows) == 1` would be False
        assert type(model.predict(X)) is type(model.decision_function(X)) is np.ndarray


@pytest.mark.parametrize("dtype", ["O", "i1", "u8", "f4", "?", "U3", "S3"])
def test_labels_in_arrays(backend, dtype):
    y = np.array(Y4).astype(dtype)
    assert (
        Perceptron(backend=backend).fit(np.array(X4), y).predict(np.array(X4)).tolist()
        == y.tolist()
    )


BAD_DATA = [
    ([[0, 0], [1, NAN]], [0, 1], "NaN at row 1, column 1"),
    (np.array([[0, 0], [-INF, 1]]), [0, 1], "infinity at row 1, column 0"),
    (np.array([[0, 0], [NAN, 1]], "f"), [0, 1], "NaN at row 1, column 0"),
    ([{0: 1}, {5: NAN}], [0, 1], "NaN at row 1, column 5"),
    (np.ma.array(X4, mask=np.eye(4, 2)), Y4, "NaN at row 0, column 0"),
    ([[0, 0], [1]], [0, 1], "Row 1 of X has 1 value(s), but row 0 has 2"),
    ([], [], "X is empty"),
    ([[], []], [0, 1], "X is empty"),
    (np.empty((0, 3)), [], "X is empty"),
    ([1, 2], [0, 1], "Reshape"),
    (np.zeros((2, 2, 2)), [0, 1], "2 dimensions"),
    ([[0, 0], [1, "2"]], [0, 1], "'2' at row 1, column 1"),
    (np.array([["a"], ["b"]]), [0, 1], "'a' at row 0, column 0"),
    ([[0, None], [1, 2]], [0, 1], "None at row 0, column 1"),
    ([[1j], [1]], [0, 1], "Complex"),
    ([[10**400], [1]], [0, 1], "too large for float64 at row 0, column 0"),
    ("data.csv", [0, 1], "read_csv"),
    (None, [0, 1], "sequence of rows"),
    ([{-1: 1}, {0: 1}], [0, 1], "column -1"),
    ([{10**11: 1}, {0: 1}], [0, 1], "column 100000000000"),
    ([{"a": 1}, {0: 1}], [0, 1], "Row 1 of X has the key 0"),
    ([{1.5: 1}, {0: 1}], [0, 1], "key 1.5"),
    ([{0: 1}, [1]], [0, 1], "Row 1 of X is not a dict"),
    (X4, [0, 1], "4 row(s) but y has 2"),
    (X4, ["a"] * 4, "only one class, 'a'"),
    (X4, [0.1, 0.2, 0.3, 0.4], "continuous"),
    (X4, [1, "1", 0, 0], "1 at row 0 and '1' at row 1"),
    (X4, [0, 1, None, 0], "missing label (None) at row 2"),
    (X4, np.array([0, 1, NAN, 0]), "missing label (NaN) at row 2"),
    (X4, [[0, 1]] * 4, "[0, 1] at row 0"),
    (X4, "abab", "sequence of labels"),
    (X4, None, "is None"),
    ([[1e308, 1e308], [1e308, -1e308], [1e308, 1e308]], [1, 0, 0], "overflowed float64"),
]


@pytest.mark.parametrize(("X", "y", "words"), BAD_DATA)
@pytest.mark.parametrize(
    "options", [{}, {"order": "restart", "keep": "pocket"}, {"margin": "auto"}]
)
def test_bad_data_gets_the_same_error_from_both_backends(X, y, words, options):
    messages = set()
    for backend in ("python", "c"):
        model = Perceptron(backend=backend, **options).fit(X4, Y4)
        before = fitted_bits(model)
        with pytest.raises(InputError, match=re.escape(words)) as error:
            model.fit(X, y)
        messages.add(str(error.value))
        assert fitted_bits(model) == before
    assert len(messages) == 1


BAD_OPTIONS = {
    "balance_below": [-0.1, 0.6, "auto", None],
    "max_iter": [0, 1.5, True, None, "3"],
    "eta0": [0, -1, NAN, INF, "1", 10**400],
    "decay": ["1/t", 0.5],
    "update": ["mini", None],
    "max_updates": [0, 1.5],
    "positive": [7, "1", [1], NAN],
    "fit_intercept": ["no", 1.0],
    "intercept_step": [-1],
    "margin": [-1, "wide"],
    "train_tie": ["zero", None],
    "predict_tie": ["mistake"],
    "order": ["random", [], [0, 1], [[-1]], [[4]], [[0.5]], iter([[0]])],
    "init": ["ones"],
    "keep": ["best", ["last"]],
    "multiclass": ["ovo"],
    "class_weight": ["equal", {0: -1}, {"0": 2}, [1, 2]],
    "scale": [True],
    "degree": [0, 2.0, 10**9],
    "exact": ["yes"],
    "random_state": [-1, 2**64, 0.5, "1"],
    "backend": ["gpu"],
    "n_jobs": [0, -2],
    "verbose": ["loud"],
}


@pytest.mark.parametrize(("name", "values"), BAD_OPTIONS.items())
def test_bad_options_are_named(backend, name, values):
    for value in values:
        with pytest.raises(InputError, match=name):
            Perceptron(**{"backend": backend, name: value}).fit(X4, Y4)


def test_every_option_is_checked():
    assert set(BAD_OPTIONS) == set(Perceptron().get_params())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"coef_init": [1, 2, 3]}, "coef_init has the shape"),
        ({"coef_init": [1, NAN]}, "coef_init has nan at position 1"),
        ({"intercept_init": [1, 2]}, "intercept_init has the shape"),
        ({"sample_weight": [1, -1, 1, 1]}, "negative .* at row 1"),
        ({"sample_weight": np.array([1, 1, 1, -2.0])}, "negative .* at row 3"),
        ({"sample_weight": [1, 1]}, "one weight per row"),
        ({"sample_weight": [0, 0, 0, 0]}, "weight zero"),
        ({"sample_weight": [1, 1, 1, 0]}, "only one class"),
    ],
)
def test_bad_arguments_of_fit(backend, arguments, words):
    with pytest.raises(InputError, match=words):
        Perceptron(backend=backend).fit(X4, Y4, **arguments)


@pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron])
@pytest.mark.parametrize("keep", ["last", "vote"])
@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_bad_rows_at_prediction(backend, estimator, keep, method):
    model = estimator(backend=backend, keep=keep)
    with pytest.raises(NotFittedError, match="Call fit"):
        getattr(model, method)(X4)
    apply = getattr(model.fit(X4, Y4), method)
    for X, words in (
        ([[1, 2, 3]], "3 features.* expecting 2"),
        ([{2: 1}], "3 features"),
        ([[1, NAN]], "NaN at row 0, column 1"),
    ):
        with pytest.raises(InputError, match=words):
            apply(X)
    if estimator is Perceptron:
        with pytest.raises(NumericOverflowError, match="score of row 1"):
            apply([[0, 0], [1e308, 1e308]])


def test_a_weight_that_overflows_in_the_last_update(backend):
    with pytest.raises(NumericOverflowError, match="A weight"):
        Perceptron(backend=backend, eta0=1e300, max_iter=1).fit([[0], [1e300]], [0, 1])


def test_threads_report_the_same_overflow(tuning):
    X, y = make("normal", 40, 6, 8)
    X[[11, 30]] *= 1e200
    tuning(work_per_thread=1)
    messages = set()
    for backend in ("python", "c"):
        with pytest.raises(NumericOverflowError) as error:
            Perceptron(backend=backend, multiclass="ovr", n_jobs=3).fit(X, y)
        messages.add(str(error.value))
    assert len(messages) == 1


def test_an_expansion_that_cannot_fit_is_refused_with_its_size(backend):
    X, words = np.ones((2, 1000)), r"291,098,519,807,782,284,023,425 columns.*KernelPerceptron"
    with pytest.raises(InputError, match=words):
        polynomial_features(X, 10, backend=backend)
    with pytest.raises(InputError, match=words):
        Perceptron(degree=10, backend=backend).fit(X, [0, 1])


def test_standard_scaling_of_sparse_rows_names_maxabs(backend):
    with pytest.raises(InputError, match="maxabs"):
        Perceptron(backend=backend, scale="standard").fit([{0: 1}, {1: 1}], [0, 1])


def test_unseen_columns_of_dicts_have_no_weight(backend):
    model = Perceptron(backend=backend).fit([{0: 1}, {3: 1}], [0, 1])
    assert model.decision_function([{3: 1, 99: 5}, {}]) == model.decision_function([{3: 1}, {0: 0}])


def test_exact_arithmetic_is_not_for_c():
    with pytest.raises(BackendError, match="python"):
        Perceptron(exact=True, backend="c").fit(X4, Y4)


@pytest.mark.parametrize("seed", range(60))
def test_random_buffers_give_a_result_or_a_documented_error(seed):
    rng = np.random.default_rng(seed)
    dtype = np.dtype(
        rng.choice(["d", ">d", "f", "e", "q", "B", "?", "D", "S2", "V3", "M8[s]", "d,i"])
    )
    shape = tuple(rng.choice([0, 1, 4, 4, 4, 9], size=rng.choice([0, 1, 2, 2, 2, 2, 3])))
    X = np.frombuffer(rng.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
    for form in [X] if dtype.kind == "M" else [X, memoryview(X)]:
        outcomes = []
        for backend in ("python", "c"):
            try:
                outcomes.append(fitted_bits(Perceptron(backend=backend, max_iter=3).fit(form, Y4)))
            except InputError as error:
                outcomes.append(str(error))
        assert outcomes[0] == outcomes[1]


class Tensor:
    """As PyTorch's: one of no dimensions equals its value, but is hashed by identity."""

    def __init__(self, value):
        self.value = value

    def item(self):
        return self.value

    def __lt__(self, other):
        return self.value < other.value

    def __eq__(self, other):
        return self.value == getattr(other, "value", other)

    __hash__ = object.__hash__


@pytest.mark.parametrize("wrap", [Tensor, np.array, np.int8, np.longdouble])
def test_labels_and_weights_of_no_dimensions(backend, wrap):
    y, weights = list(map(wrap, Y4)), [wrap(1)] * 4
    model = Perceptron(backend=backend).fit(
        [list(map(wrap, x)) for x in X4], y, sample_weight=weights
    )
    assert (model.classes_, model.coef_, model.score(X4, y)) == ([0, 1], [[3, 2]], 1)


@pytest.mark.parametrize(
    "y",
    [
        np.array([0, 1, NAN, 0], "g"),
        list(np.array([0, 1, NAN, 0], "g")),
        np.array(["2020", "2021", "NaT", "2020"], "M8[ns]"),
        [Decimal(0), Decimal(1), Decimal("nan"), Decimal(0)],
        list(np.ma.array(Y4, mask=[0, 0, 1, 0])),
    ],
)
def test_every_kind_of_missing_label(y):
    with pytest.raises(InputError, match=r"missing label.* at row 2"):
        Perceptron().fit(X4, y)


def test_dates_as_labels_come_back_as_dates():
    y = np.array(["2020", "2020", "2020", "2021"], "M8[ns]")
    assert list(Perceptron().fit(np.array(X4), y).predict(np.array(X4))) == list(y)


@pytest.mark.parametrize("name", ["sample_weight", "coef_init"])
def test_a_mask_is_never_ignored(name):
    size = 4 if name == "sample_weight" else 2
    with pytest.raises(InputError, match=f"{name} has None at position 1"):
        Perceptron().fit(X4, Y4, **{name: np.ma.array(np.ones(size), mask=np.arange(size) == 1)})
    assert Perceptron().fit(X4, Y4, **{name: np.ma.array(np.ones(size))}).converged_


@pytest.mark.parametrize(
    "form",
    [np.array, lambda X: list(np.array(X)), lambda X: list(map(list, np.array(X))), np.ma.array],
)
def test_exact_keeps_large_integers(form):
    big = 2**62 + 1
    model = Perceptron(exact=True, max_iter=1).fit(form([[big], [-big]]), [1, 0])
    assert model.decision_function(form([[big]]))[0] == big * big + 1


@pytest.mark.parametrize("source", [lambda: None, np.random.default_rng, np.random.RandomState])
def test_a_seed_that_was_drawn_is_recorded(write, backend, source):
    X, y = make("normal", 30, 3)
    options = {"backend": backend, "order": "shuffle", "init": "uniform", "max_iter": 2}
    model = Perceptron(random_state=source(), **options)
    first = model.fit(X, y).random_state_
    assert model.fit(X, y).random_state_ != first
    assert fitted_bits(model) == fitted_bits(
        Perceptron(random_state=model.random_state_, **options).fit(X, y)
    )
    model.save("model.json")
    assert fitted_bits(load("model.json").fit(X, y)) == fitted_bits(model)
    trace = model.trace(X, y)
    assert list(iter(trace)) == list(iter(trace))


def test_many_rows_with_unseen_columns(backend):
    model = Perceptron(backend=backend, scale="maxabs", keep="average").fit(
        [{0: 2}, {3: 4}, {1: 1}], [0, 1, 2]
    )
    for column in (4, 40, 4000):
        later = [{k % 4: k / 7, column: 1e300} for k in range(30)]
        expected = model.decision_function([{k % 4: k / 7} for k in range(30)])
        assert bits(model.decision_function(later)) == bits(expected)


def test_a_long_first_row_is_named_and_takes_no_memory():
    X = [[0.0] * 10**6] + [[1.0]] * 10**6
    with pytest.raises(ValueError, match="Row 1 of X has 1 value"):
        Perceptron().fit(X, [0] * len(X))


@pytest.mark.parametrize("rows", [2, 63, 64, 200])
@pytest.mark.parametrize(("width", "classes"), [(1, 2), (3, 2), (32, 2), (33, 2), (9, 3), (5, 11)])
@pytest.mark.parametrize("options", [{}, {"scale": "standard"}, {"keep": "vote"}])
def test_both_layouts_score_alike(tuning, rows, width, classes, options):
    X, y = make("one-decimal", 200, width, classes)
    model = Perceptron(backend="python", max_iter=1, **options).fit(X, y)
    expected = bits(model.decision_function(X[:rows])), list(model.predict(X[:rows]))
    for backend, path in [("python", "portable"), *(("c", path) for path in tuning.paths)]:
        tuning(path=path, work_per_thread=1)
        model.set_params(backend=backend)
        for form in (X[:rows], np.asfortranarray(X[:rows])):
            assert (bits(model.decision_function(form)), list(model.predict(form))) == expected


@pytest.mark.parametrize("method", ["fit", "score"])
def test_the_first_bad_value_is_named_in_either_layout(backend, method):
    X, y = make("normal", 130, 4)
    model = Perceptron(backend=backend, max_iter=1).fit(X, y)
    X[70, 3] = X[90, 0] = NAN
    for form in (X, np.asfortranarray(X)):
        with pytest.raises(InputError, match="NaN at row 70, column 3"):
            getattr(model, method)(form, y)


@pytest.mark.parametrize("names", [[7, 0, 3], [-1, 0, 1], [0, 1, 10**12], ["b", "", "ab"]])
@pytest.mark.parametrize("rare_row", [0, 1, 999])
def test_many_labels_in_an_array_with_one_that_is_rare(names, rare_row):
    X, y = make("integers", 1000, 3)
    y[rare_row] = 2
    labels = np.array(names)[y]
    model, listed = (Perceptron(max_iter=2).fit(X, own) for own in (labels, labels.tolist()))
    assert model.classes_.tolist() == sorted(names)
    assert fitted_bits(model) == fitted_bits(listed)
