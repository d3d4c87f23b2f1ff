"""Checks that this Python, compiler and processor give the committed bits.

    python tests/golden.py python c     checks these backends, and every C path
    python tests/golden.py --write      makes golden.json anew from the reference

It needs the standard library alone. Since exp() differs between platforms, RBF is not in
golden.json: it is compared with the reference on this machine, as are newer options.
"""

import json
import sys
import warnings
from functools import cache
from pathlib import Path

from sklearn_cases import golden_differences

from perceptron_ref import KernelPerceptron, Perceptron
from perceptron_ref.support.random_numbers import Random

FILE = Path(__file__).with_name("golden.json")
# The name, the width, the classes, the size of the numbers, and the options.
CASES = [
    *((f"width {width}", width, 2, 1, {}) for width in (1, 2, 7, 8, 9, 16, 17, 33, 65)),
    ("tiny", 19, 2, 1e-160, {"fit_intercept": False}),
    ("subnormal", 19, 2, 1e-320, {"eta0": 1e300, "fit_intercept": False}),
    ("huge", 19, 2, 1e150, {}),
    (
        "practical",
        11,
        3,
        1,
        {"eta0": 1.0, "scale": "standard", "order": "shuffle", "keep": "average", "margin": "auto"},
    ),
    ("ovr", 21, 11, 1, {"multiclass": "ovr", "keep": "average", "class_weight": "balanced"}),
    ("argmax", 40, 5, 1, {"train_tie": "positive", "init": "uniform"}),
    ("vote", 12, 3, 1, {"keep": "vote", "order": "shuffle-once"}),
    ("pocket", 6, 2, 1, {"keep": "pocket", "order": "restart", "max_iter": 40}),
    ("cubic terms", 3, 2, 1, {"degree": 3, "scale": "maxabs"}),
    ("sparse", 30, 3, 1, {"keep": "average"}),
    ("linear kernel", 10, 2, 1, {"kernel": "linear", "keep": "vote"}),
    ("polynomial kernel", 18, 3, 1, {"kernel": "poly", "keep": "average"}),
]
COMPARED_HERE = [
    ("rbf kernel", 9, 3, 1, {"kernel": "rbf", "keep": "average"}),
    ("rare class", 11, 2, 1, {"balance_below": 0.3, "scale": "auto", "keep": "average"}),
]


def results(backend, cases=CASES):
    found = {}
    for seed, (name, width, classes, size, options) in enumerate(cases):
        random = Random(seed)
        X = [[(random.bits() % 5 - 2) / 10 * size for _ in range(width)] for _ in range(70)]
        if name == "sparse":
            X = [{j: value for j, value in enumerate(row) if value} for row in X]
        y = [int(row % 7 == 0) if name == "rare class" else row % classes for row in range(70)]
        kind = KernelPerceptron if "kernel" in options else Perceptron
        model = kind(**{"max_iter": 5, "eta0": 0.1, **options, "backend": backend})
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model.fit(X, y)
        scores = model.decision_function(X[:9])
        vectors = model.dual_coef_ if "kernel" in options else model.coef_
        found[name] = {
            "weights": [" ".join(map(float.hex, row)) for row in (*vectors, model.intercept_)],
            "scores": " ".join((s if classes == 2 else s[-1]).hex() for s in scores),
            "classes": " ".join(map(str, model.predict(X))),
        }
    return found


@cache
def reference_here():
    return results("python", COMPARED_HERE)


def differences(backend):
    golden = {**json.loads(FILE.read_text()), **reference_here()}
    found = {**results(backend), **results(backend, COMPARED_HERE)}
    wrong = [name for name in {**golden, **found} if found.get(name) != golden.get(name)]
    return wrong + golden_differences(backend)


def main(arguments):
    if arguments == ["--write"]:
        FILE.write_text(json.dumps(results("python"), indent=1) + "\n")
        return 0
    outcomes = {"python": differences("python")} if "python" in arguments else {}
    if "c" in arguments:
        from perceptron_ref.backends.c import bridge

        for path in bridge.available_paths():
            for narrow in (False, True):
                bridge.Tuning.path, bridge.Tuning.narrow = bridge.PATHS[path], narrow
                outcomes[path + ", 16-bit rows" * narrow] = differences("c")
    for name, wrong in outcomes.items():
        print(f"{name}: {'differs in ' + ', '.join(wrong) if wrong else 'the same bits'}")
    return not outcomes or any(outcomes.values())


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
