"""Which conventions give somebody's weights?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from ..data import foreign
from ..support import checks
from ..support.errors import InputError, brief
from ..support.limits import check_size
from ..training.model import overflow
from .claims import Printed, Reading, read_printed, readings
from .conventions import Exercise, flat
from .search import Find, Search
from .steps import Difference, changes, difference, walks

MOST_NUMBERS = 200_000
SHOWN_MATCHES = 3
TIE_NOTES = {
    "mistake": "a score of 0 is always a mistake",
    "positive": "a score of 0 counts as class {1}",
    "negative": "a score of 0 counts as class {0}",
}


class Match(dict[str, Any]):
    """Options for `Perceptron` that repeat a run, where they differ from the defaults.

    Attributes
    ----------
    notes : the conventions in words, including how the weights were listed.
    weights : the result of the run, listed as the claim lists it.
    flipped : whether the source takes the first class as +1, which negates its weights.
    slip : the slip that the run makes, or "".
    """

    notes: list[str]
    weights: list[float]
    flipped: bool
    slip: str

    def __bool__(self) -> bool:
        return True  # also when it needs no option

    def __str__(self) -> str:
        options = ", ".join(f"{name}={brief(value)}" for name, value in self.items())
        return "\n".join([f"Perceptron({options})", *(f"  - {note}" for note in self.notes)])


@dataclass(repr=False)
class Explanation:
    """True if there is a match. Print it for the whole answer."""

    matches: list[Match]  # simplest first
    slips: list[Match]  # runs that give the weights only through a common slip
    nearest: Match | None = None  # if there is no match
    first_difference: Difference | None = None  # if steps were given and there is no match
    searched_passes: int | None = None  # the fewest that a run was cut off at, if any was

    def __bool__(self) -> bool:
        return bool(self.matches)

    def __repr__(self) -> str:
        if self.matches:
            count = len(self.matches)
            lines = [f"Match: {count} set(s) of conventions give these weights. The simplest:"]
            lines += [f"\n{match}" for match in self.matches[:SHOWN_MATCHES]]
            return "\n".join(lines)
        lines = ["No match: none of the conventions that were tried gives these weights."]
        if self.first_difference:
            step, row, expected, claimed, why = self.first_difference
            source = "Training stops at" if row is None else f"The update on row {row} gives"
            lines.append(f"Step {step} is the first that differs: {why}.")
            lines.append(f"{source} {_listed(expected)}, but the claim is {_listed(claimed)}.")
        elif self.slips:
            lines.append(f"They do come from a common slip: {self.slips[0].slip}.")
        if self.nearest:
            ends = "" if self.first_difference else f" ends at {_listed(self.nearest.weights)}"
            lines.append(f"\nThe nearest run{ends}:\n{self.nearest}")
        if self.searched_passes and not self.slips:
            lines.append(
                f"\nSome unusual runs were followed for only {self.searched_passes} passes. "
                "Pin the options that you know to search further."
            )
        return "\n".join(lines)


def _listed(values: Iterable[float]) -> str:
    return f"({', '.join(f'{value:.10g}' for value in values)})"


def explain(
    X: Any,
    y: Any,
    coef: Any = None,
    intercept: Any = None,
    *,
    steps: Any = None,
    digits: int | None = None,
    coef_init: Any = None,
    intercept_init: Any = None,
    positive: Any = None,
    doubled: bool | None = None,
    **pinned: Any,
) -> Explanation:
    """Find the conventions under which training on (X, y) gives the claimed weights.

    Parameters
    ----------
    coef, intercept : the claim, as numbers or as printed text. coef may hold the intercept too.
    steps : in place of those, the weights after each update, with or without the intercept.
    digits : the decimals that the claim was rounded to. None takes them from the claim.
    coef_init, intercept_init : the start, if it is not zero.
    positive : the label that the source takes as +1. None tries both.
    doubled : whether the step is twice a pinned eta0. None tries both.
    **pinned : options of `Perceptron` that are known, and so are not searched.
    """
    digits = None if digits is None else checks.whole("digits", digits, 0, 300)
    doubled = None if doubled is None else checks.flag("doubled", doubled)
    start = {"coef_init": coef_init, "intercept_init": intercept_init}
    exercise = Exercise(X, y, start, pinned, doubled)
    model = exercise.model
    cure = "Compare with Perceptron.fit directly."
    check_size(
        len(exercise.X) * model.width * model.vectors, MOST_NUMBERS, "numbers to explain", cure
    )
    if exercise.plain.examples.present is not None:
        raise InputError("explain takes no class of weight 0. Leave its rows out.")
    if (coef is None) == (steps is None) or (steps is not None and intercept is not None):
        raise InputError("Give the claimed weights either as coef and intercept, or as steps.")
    if steps is None:
        claim = read_printed("coef", coef, digits)
        claim += [] if intercept is None else read_printed("intercept", intercept, digits)
        ways = _readings(exercise, len(claim), intercept is not None, "The claim", positive)
        return _explain_result(exercise, claim, ways)
    steps = foreign.as_nested_lists(steps)
    if isinstance(steps, str) or not isinstance(steps, Iterable):
        raise checks.refuse("steps", steps, "a list with the weights after each update")
    claims = [read_printed(f"Step {k}", step, digits) for k, step in enumerate(steps, 1)]
    for k, claim in enumerate(claims, 1):
        if len(claim) != len(claims[0]):
            raise InputError(
                f"Step {k} has {len(claim)} number(s), but step 1 has {len(claims[0])}. "
                "Give them alike."
            )
    changed = changes(claims, flat(model.weights)) if claims else {}
    if not changed:
        raise InputError("steps holds no update. Give the weights after each update.")
    return _explain_steps(
        exercise, changed, _readings(exercise, len(claims[0]), False, "Step 1", positive)
    )


def _readings(
    exercise: Exercise, count: int, is_apart: bool, name: str, positive: Any
) -> list[Reading]:
    model = exercise.model
    ways = readings(count, model.width, model.vectors, is_apart, name)
    if positive is None:
        # A given start is in the source's own coding, so a run from it cannot just be negated.
        return [way for way in ways if not (way.flipped and any(flat(model.weights)))]
    if model.vectors > 1 or positive not in model.classes:
        raise checks.refuse(
            "positive", positive, f"one of two classes, but they are {brief(model.classes)},"
        )
    flipped = positive == model.classes[0]
    exercise.code_classes(flipped)
    return [way._replace(cost=way.cost - 2 * flipped) for way in ways if way.flipped == flipped]


def _intercept_moves(exercise: Exercise, claim: Sequence[Printed], ways: list[Reading]) -> bool:
    start, size = flat(exercise.model.weights), exercise.model.width * exercise.model.vectors
    return all(
        any(
            at >= size and abs(abs(start[at]) - abs(p.value)) > p.slack
            for at, p in zip(way.places, claim)
        )
        for way in ways
    )


def _explain_result(exercise: Exercise, claim: list[Printed], ways: list[Reading]) -> Explanation:
    search = Search(exercise, claim, ways)
    search.run(exercise.conventions(_intercept_moves(exercise, claim, ways)))
    result = _sorted_out(exercise, search.finds)
    if not result:
        if search.nearest is None:
            raise overflow("Every run")
        result.nearest = _match(exercise, search.find(*search.nearest[1:]))
        result.searched_passes = None if search.fewest_passes == inf else int(search.fewest_passes)
    return result


def _explain_steps(
    exercise: Exercise, steps: dict[int, list[Printed]], ways: list[Reading]
) -> Explanation:
    claims = list(steps.values())
    conventions = exercise.conventions(intercept_moves=False)
    tried = [walk for c in conventions for walk in walks(exercise, c, claims, ways)]
    result = _sorted_out(exercise, [w.find for w in tried if w.agreed == len(claims)])
    if not result:
        # An odd convention has to explain more than one further step to be believed.
        def belief(walk: Any) -> tuple[float, int]:
            return (
                walk.agreed - walk.find.convention.oddness - walk.find.reading.cost / 2,
                -walk.find.cost[0],
            )

        best = max((walk for walk in tried if not walk.find.convention.slip), key=belief)
        slipped = [w for w in tried if w.find.convention.slip and w.agreed > best.agreed + 1]
        slip = (
            result.slips[0].slip
            if result.slips
            else max(slipped, key=belief).find.convention.slip
            if slipped
            else ""
        )
        number = list(steps)[best.agreed]
        result.first_difference = difference(exercise, best, number, steps[number], slip)
        options = {k: v for k, v in best.find.options.items() if k != "max_iter"}
        result.nearest = _match(exercise, best.find._replace(options=options))
    return result


def _sorted_out(exercise: Exercise, finds: list[Find]) -> Explanation:
    """Exact arithmetic is worth a mention only where float64 does not give the claim too."""
    matches: dict[str, Match] = {}
    for find in sorted(finds, key=lambda find: find.cost):
        options = sorted((name, value) for name, value in find.options.items() if name != "exact")
        key = repr((options, find.reading, find.convention.slip))
        if key not in matches:
            matches[key] = _match(exercise, find)
    return Explanation(
        [match for match in matches.values() if not match.slip],
        [match for match in matches.values() if match.slip],
    )


def _match(exercise: Exercise, find: Find) -> Match:
    convention, reading, options, weights = find
    match, classes = Match(options), [brief(label) for label in exercise.model.classes]
    match.weights, match.flipped, match.slip = reading.of(weights), reading.flipped, convention.slip
    tie, rate, passes = (
        options.get("train_tie", "mistake"),
        options.get("eta0", 1),
        options.get("max_iter"),
    )
    notes = [
        TIE_NOTES[tie].format(*classes) if len(classes) == 2 else f'ties are settled as "{tie}"'
    ]
    could_be_doubled = "eta0" not in exercise.pinned and f"{float(rate):e}".startswith("2.000000")
    worded = {
        f"the rate is {float(rate):g}"
        + f", or {float(rate) / 2:g} in a rule that doubles it by using label minus prediction"
        * could_be_doubled: rate != 1,
        f"class {classes[0]} is the positive one, so the signs are reversed": reading.flipped,
        "the intercept stays at its start": options.get("fit_intercept") is False,
        "after each update it starts again from the first row": isinstance(
            options.get("order"), str
        )
        and options["order"] == "restart",
        "the weights are averaged over all visits": options.get("keep") == "average",
        "each class is trained against the rest": options.get("multiclass") == "ovr",
        "the arithmetic is exact, as on paper": options.get("exact"),
        f"it runs for {passes} pass(es)": passes,
    }
    match.notes = [
        *notes,
        *(note for note, holds in worded.items() if holds),
        *convention.notes,
        *reading.notes,
    ]
    return match
