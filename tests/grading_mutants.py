"""Grades right functions, wrong ones, and every small mechanical change of the right ones.

    PYTHONPATH=. python tests/grading_mutants.py [N]    takes every Nth mutant, or else all

A mutant is equivalent if it answers as its original does on random data. That check shares
neither code nor data with the grader.
"""

import ast
import copy
import math
import random
import sys
import time
import warnings
from collections import Counter

import grading_functions as functions

from perceptron_ref import grade

ORIGINALS = (
    "plain", "intercept first, summed backward", "dual", "numpy", "tie is positive", "restart",
    "margin", "rate 0.1", "step function", "averaged", "batch", "pocket", "decay",
)  # fmt: skip
ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv)
COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)


def changes(node, names):
    """What may take the place of this node."""

    def but(**fields):
        return type(node)(**{**dict(ast.iter_fields(node)), **fields})

    if isinstance(node, (ast.BinOp, ast.AugAssign)):
        yield from (but(op=op()) for op in ARITHMETIC if not isinstance(node.op, op))
    if isinstance(node, ast.BinOp):
        yield from (node.left, node.right)
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value)
    if isinstance(node, ast.Compare):
        yield from (but(ops=[op()]) for op in COMPARISONS if not isinstance(node.ops[0], op))
    if isinstance(node, ast.BoolOp):
        yield but(op=ast.Or() if isinstance(node.op, ast.And) else ast.And())
    if isinstance(node, ast.UnaryOp):
        yield node.operand
    if isinstance(node, ast.Constant):
        is_flag = isinstance(node.value, bool)
        values = [not node.value] if is_flag else [node.value + step for step in (1, -1, 0.5)]
        yield from map(ast.Constant, values)
    if isinstance(node, (ast.Name, ast.Subscript)) and isinstance(node.ctx, ast.Load):
        for form in ("-{}", "abs({})", "int({})", "{} + 1", "{} - 1"):
            if getattr(node, "id", names[0]) in names:
                yield ast.parse(form.format(ast.unparse(node)), mode="eval").body
    if isinstance(node, ast.Name) and node.id in names and isinstance(node.ctx, ast.Load):
        yield from (but(id=name) for name in names if name != node.id)
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.If, ast.Break, ast.Return)):
        yield ast.Pass()
    if isinstance(node, (ast.For, ast.While, ast.If)):
        yield from (but(body=[*node.body, last()]) for last in (ast.Break, ast.Continue))
        if len(node.body) > 1:  # the last line loses its indent
            yield ast.If(ast.Constant(True), [but(body=node.body[:-1]), node.body[-1]], [])


def mutants(source):
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    names, found = sorted(stored | {"X", "y", "passes"}), {}
    for node in nodes:
        for change in changes(node, names):
            changed = copy.deepcopy(tree, {id(node): change})
            found[ast.unparse(ast.fix_missing_locations(changed))] = None
    return [mutant for mutant in found if mutant != ast.unparse(tree)]


def fuelled(source):
    """The function, made to raise where a `while` loop does not end."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and node.name == "train":
            node.body[:0] = ast.parse("fuel = iter(range(5000))").body
        if isinstance(node, ast.While):
            node.body[:0] = ast.parse("next(fuel)").body
    return functions.function_of(ast.unparse(tree))


def is_equivalent(mutant, source, labels, trials):
    rng, pair = random.Random(1), (fuelled(mutant), fuelled(source))
    for _ in range(trials):
        rows, width, most = rng.randint(2, 9), rng.randint(1, 5), rng.choice([1, 2, 4, 30, 300])
        unit, passes = rng.choice([1.0, 1.0, 0.25, 1 / 32]), rng.choice([1, 2, 3, 5, 8, 25])
        X = [[rng.randint(-most, most) * unit for _ in range(width)] for _ in range(rows)]
        y = rng.sample([*labels, *rng.choices(labels, k=rows - 2)], rows)
        answers = []
        for train in pair:
            given = copy.deepcopy((X, y))
            try:
                w, b = train(*given, passes)
                answers.append([*map(float, w), float(b)])
            except Exception:
                return False
            if given != (X, y) or len(w) != width:
                return False
        if not all(math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9) for a, b in zip(*answers)):
            return False
    return True


def verdicts(name, every=1, trials=2000):
    """Each mutant, whether it is equivalent, and its report."""
    source, options = functions.RIGHT[name]
    for mutant in mutants(source)[::every]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                train = functions.function_of(mutant)
            except SyntaxError:  # a break outside a loop
                continue
            same = is_equivalent(mutant, source, options.get("labels", (-1, 1)), trials)
        yield mutant, same, grade(train, "textbook", **options)


def main(every=1):
    seconds, counts = [], Counter()

    def passes(source, options):
        train, start = functions.function_of(source), time.process_time()
        report = grade(train, "textbook", **options)
        seconds.append(time.process_time() - start)
        return report.passed

    for source, options in functions.RIGHT.values():
        counts["right", passes(source, options)] += 1
    for source, _, *options in (
        *functions.WRONG.values(),
        *functions.OF_ANOTHER_CONVENTION.values(),
    ):
        counts["wrong", passes(source, dict(*options))] += 1
    print(f"CPU seconds: median {sorted(seconds)[len(seconds) // 2]:.2f}, most {max(seconds):.2f}")
    for name in ORIGINALS:
        for mutant, same, report in verdicts(name, every):
            counts["equivalent mutant" if same else "wrong mutant", report.passed] += 1
            if same != report.passed:
                print(
                    f"The checks disagree on this change of {name}:\n{mutant}\n{report}\n",
                    flush=True,
                )
    for (kind, passed), count in sorted(counts.items()):
        print(f"{kind}: {count} {'passed' if passed else 'failed'}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
