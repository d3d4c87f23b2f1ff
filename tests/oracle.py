"""The rule in NumPy, written from its definition. It shares no code with the package."""

import math

import numpy as np


def dot(w, x):
    return 0.0 + np.cumsum(w * x)[-1] if len(x) else 0.0  # cumsum adds from left to right


def scores(W, b, x):
    return np.array([dot(w, x) for w in W]) + b


def first_best(values, high):
    best = np.flatnonzero(values == values.max())
    return best[-1] if high else best[0]


def classify(values, high):
    return (
        first_best(values, high)
        if len(values) > 1
        else int(values[0] >= 0 if high else values[0] > 0)
    )


def signs(s, target, tie, margin, argmax):
    """The direction in which each weight vector moves."""
    move = np.zeros(len(s))
    if argmax and len(s) > 1:
        rival = first_best(np.where(np.arange(len(s)) == target, -np.inf, s), tie == "positive")
        keeps_tie = {"mistake": False, "positive": target > rival, "negative": target < rival}[tie]
        gap = s[target] - s[rival]
        if gap < margin or (gap == margin and not keeps_tie):
            move[target], move[rival] = 1, -1
        return move
    t = np.where(np.arange(len(s)) + (len(s) == 1) == target, 1.0, -1.0)
    keeps_tie = {"mistake": t == 0, "positive": t > 0, "negative": t < 0}[tie]
    return np.where((t * s < margin) | ((t * s == margin) & ~keeps_tie), t, 0.0)


def history(
    X,
    y,
    max_iter,
    eta0=1.0,
    train_tie="mistake",
    margin=0.0,
    intercept_step=1.0,
    multiclass="argmax",
    sample_weight=None,
    kernel=None,
):
    """Runs every pass. Gives the weights after each visit, and the final u of the mean.

    With `kernel`, weight s belongs to the s-th row that was mistaken.
    """
    X, y = np.asarray(X, float), np.unique(y, return_inverse=True)[1]
    vectors = 1 if y.max() == 1 else y.max() + 1
    W, b = np.zeros((vectors, len(X) if kernel else X.shape[1])), np.zeros(vectors)
    U, v = W.copy(), b.copy()
    states, support = [], []
    for _ in range(max_iter):
        for i, x in enumerate(X):
            seen = np.array([kernel(x, X[s]) for s in support]) if kernel else x
            s = scores(W[:, : len(seen)], b, seen)
            move = signs(s, y[i], train_tie, margin, multiclass == "argmax")
            if kernel and move.any():
                support += [] if i in support else [i]
                x = np.eye(len(X))[support.index(i)]
            for c in np.flatnonzero(move):
                step = eta0 * move[c] * (1.0 if sample_weight is None else sample_weight[i])
                W[c] += step * x
                b[c] += step * intercept_step
                U[c] += len(states) * (step * x)
                v[c] += len(states) * (step * intercept_step)
            states.append((W.copy(), b.copy()))
    return states, (U, v), support


def fit(X, y, keep="last", **options):
    states, (U, v), support = history(X, y, **options)
    (W, b), T = states[-1], len(states)
    if keep == "average":
        W, b = (T * W - U) / T, (T * b - v) / T
    return (W[:, : len(support)], b, support) if options.get("kernel") else (W, b)


def rbf(gamma):
    return lambda x, z: math.exp(-gamma * dot(x - z, x - z))


def cubic(gamma, coef0):
    def kernel(x, z):
        base = gamma * dot(x, z) + coef0
        return base * base * base

    return kernel
