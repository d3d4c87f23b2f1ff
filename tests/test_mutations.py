"""Seeded damage to valid files: only the documented errors come out."""

import io
import json
import random
from contextlib import suppress
from pathlib import Path

import pytest
from saved_models import SPARSE, X
from test_csv import MIXED, NAMED, UNNAMED
from test_first_try import ARFF

from perceptron_ref import BackendError, DataFile, InputError, ModelFileError, Perceptron, load

MODELS = sorted((Path(__file__).parent / "fixtures").glob("*/*.json"))
SCRAPS = [bytes([b]) for b in b',;\t\n\r "#:|.-e0{}%(@\0\xff_'] + [
    b"NA",
    b"1e999",
    b"9" * 30,
    b"\xc2\xb2",
    b"sep=",
    b"---",
]
OTHER_FORMS = [
    ARFF + "1.5,2,0,'red fig'\n{0 ?, 1 4, 3 plum}\n",
    'y\ta\tb\nd\tc\ts\nclass\t\tmeta\np\t1\t"x\nq\t2\ty"\n',
    "(0, 0) -> -1\n(0, 1) -> -1\n(1, 1) -> +1\n",
    "id,y,a,b\n1,p,$1,2\n2,q,5%,more\n3,p,,2\n4,q,1.5,more\n",
]
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    7,
    2**31,
    10**30,
    0.5,
    1e308,
    float("nan"),
    "",
    "x",
    "1/0",
    [],
    [0],
    {},
]


def mutated(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(data) + 1)
        span = rng.choice([0, 0, 1, 1, 3, 20, 200])
        data = (
            data[:at]
            + rng.choice([b"", data[at : at + span] * 2, rng.choice(SCRAPS)])
            + data[at + span :]
        )
    return data


@pytest.mark.parametrize("seed", range(20))
def test_data_files(write, seed):
    rng, trained = random.Random(seed), 0
    for _ in range(100):
        text = rng.choice(
            [*NAMED.values(), *UNNAMED.values(), *[MIXED, SPARSE, *OTHER_FORMS] * 6]
        ).encode()
        options = rng.choice(
            [
                {},
                {},
                {"missing": "drop"},
                {"missing": "mean"},
                {"missing": "fill"},
                {"words": "1"},
                {"header": rng.random() < 0.5},
            ]
        )
        with suppress(InputError):
            table = DataFile(io.BytesIO(mutated(text, rng)), **options).read()
            model = Perceptron(max_iter=2).fit(*table)
            model.save("model.json")
            try:
                model = load("model.json")
            except ModelFileError as error:
                pytest.fail(str(error))
            trained += 1
            options.pop("words", None)
            for X_later, _ in DataFile(
                io.BytesIO(mutated(text, rng)), like=model, **options
            ).batches():
                assert len(model.predict(X_later)) == len(X_later)
    assert 0 < trained < 100


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], (dict, list)):
            yield from places(node[key])


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_model_files(write, backend, path):
    rng, text, refused = random.Random(path.stem + backend), path.read_bytes(), 0
    for trial in range(300):
        document = {**json.loads(text), "checksum": None}  # so that the other checks are reached
        node, key = rng.choice(list(places(document)))
        node[key] = rng.choice(ODD_VALUES)
        if trial % 5 == 0:
            del node[key]
        try:
            model = load(
                write(json.dumps(document) if trial % 6 else mutated(text, rng)), backend=backend
            )
        except ModelFileError:
            refused += 1
            continue
        with suppress(InputError, BackendError):
            assert len(model.predict(X * 2)) == len(model.decision_function(X * 2)) == 12
            if isinstance(model, Perceptron):
                model.partial_fit(X[:2], model.classes_[:2])
    assert 100 < refused < 300
