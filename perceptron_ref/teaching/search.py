"""Looks for the conventions under which training ends at the claimed weights."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import dist, hypot, inf
from typing import Any, NamedTuple

from ..reference import average
from ..support.errors import NumericOverflowError
from .claims import Printed, Reading, agree
from .conventions import Convention, Exercise, flat

# Work is counted and not timed, so that the answer is the same on every machine and backend.
# A unit is one multiplication in the reference: all of it takes about a second there.
WORK = 26_000_000
VISIT_WORK, PASS_WORK, EXACT_SLOWDOWN = 8, 700, 40
LEAST_PASSES, PLAIN_PASSES = 2, 100
USUAL_RATES = (1, 0.1, 0.5, 0.2, 0.01, 2)
ROUND_PASSES = (*range(5, 100, 5), *range(100, 1001, 50))


class Find(NamedTuple):
    convention: Convention
    reading: Reading
    options: dict[str, Any]
    weights: list[float]  # of the run, flat

    @property
    def cost(self) -> tuple[int, bool, float]:
        options = self.options
        rate = options.get("eta0", 1.0)
        costs = [
            2 * self.convention.oddness - 2 * (self.convention.rate not in (1.0, 0.1)),
            self.reading.cost,
            options.get("train_tie", "mistake") != "mistake",
            options.get("train_tie") == "negative",
            options.get("fit_intercept") is False,
            (rate != 1) + (rate not in USUAL_RATES),
            2 * ("keep" in options),
            "max_iter" in options,
        ]
        return sum(costs), "exact" in options, options.get("max_iter", 0)


class Near(NamedTuple):
    distance: float
    convention: Convention
    reading: Reading
    keep: str
    rate: float
    passes: int | None


def is_precise(claim: Sequence[Printed]) -> bool:
    """Whether it has too many digits for a far-fetched run to hit it by chance."""
    grain = max((slack or 0.5 * value.is_integer() for value, slack in claim if value), default=1)
    return len(claim) > 4 or grain < hypot(*(printed.value for printed in claim)) / 1000


def inferred_factors(
    convention: Convention, size: float, claim: Sequence[Printed]
) -> dict[float, float]:
    """Round rates that would give weights of the claimed size, and the factor that each brings."""
    rate, wanted = convention.rate, hypot(*(printed.value for printed in claim))
    rates = {rate: 1.0}
    if convention.scales and 1e-12 * size < wanted * rate < 1e12 * size:
        for figures in (1, 2) if is_precise(claim) else (1,):
            guess = float(f"{rate * wanted / size:.{figures}g}")
            rates[guess] = guess / rate
    return rates


class Search:
    def __init__(self, exercise: Exercise, claim: list[Printed], readings: list[Reading]) -> None:
        self.exercise, self.claim, self.readings = exercise, claim, readings
        self.values = [printed.value for printed in claim]
        self.reach = 1.001 * hypot(*(p.slack for p in claim)) + 1e-9 * hypot(*self.values)
        # The claim under each reading, in the order of a run's weights.
        self.targets = [
            [sign * value for _, sign, value in sorted(zip(r.places, r.signs, self.values))]
            for r in readings
        ]
        pinned = exercise.pinned
        self.keeps = [pinned["keep"]] if "keep" in pinned else ["last", "average"]
        self.ends_only = (
            "max_iter" in pinned or bool(exercise.plain.given_passes) or "pocket" in self.keeps
        )
        self.finds: list[Find] = []
        self.nearest: Near | None = None
        self.fewest_passes = inf  # that a run was cut off at

    def run(self, conventions: list[Convention]) -> None:
        """Gives each a share of the work. The odd ones go first, and pass on what they leave."""
        conventions = [
            c for c in conventions if not (c.scales and "exact" in c.options and c.rate != 1)
        ]
        shares = [4.0**-convention.oddness for convention in conventions]
        work, left = float(WORK), sum(shares)
        for convention, share in zip(conventions[::-1], shares[::-1]):
            with suppress(NumericOverflowError, OverflowError):
                work -= self._try(convention, max(work, 0) * share / left)
            left = max(left - share, min(shares))

    def _try(self, convention: Convention, work: float) -> float:
        exercise, hits = self.exercise, dict[tuple[int, str, float], Any]()
        model, settings = exercise.model, exercise.plain.settings
        slowdown = EXACT_SLOWDOWN if convention.options.get("exact", settings.exact) else 1
        visit_work = (VISIT_WORK + model.width) * model.vectors * slowdown
        whole = len(exercise.plain.given_passes) or settings.max_iter
        least = LEAST_PASSES if convention.oddness or slowdown > 1 else PLAIN_PASSES
        if self.ends_only and not convention.oddness:
            least = whole
        spent = 0.0
        for passes, visits, last, lag, is_clean in self._passes(convention):
            is_end = is_clean or passes == whole
            if is_end or not self.ends_only:
                for keep, count, weights in self._kept(
                    convention, passes, visits, last, lag, is_clean
                ):
                    spent += PASS_WORK / 2
                    for k, rate in self._compare(convention, keep, count, weights):
                        hits.setdefault((k, keep, rate), count)
                        if is_clean and keep == "last":
                            hits[k, keep, rate] = count if convention.rows else None
            near = self.nearest
            is_final = near and (near.convention, near.keep) == (convention, "last")
            if near and is_final and is_clean and near.passes == passes - 1 and not convention.rows:
                self.nearest = near._replace(passes=None)  # the same weights need no max_iter
            if not is_end and passes >= least and spent + visits * visit_work > work:
                self.fewest_passes = min(self.fewest_passes, passes)
                break
        for (k, keep, rate), count in hits.items():
            is_odd_rate = rate not in USUAL_RATES and "eta0" not in exercise.pinned
            liberties = convention.oddness + (keep != self.keeps[0]) + is_odd_rate
            if liberties > 2 and not is_precise(self.claim):
                continue
            find = self.find(convention, self.readings[k], keep, rate, count)
            if agree(find.reading.of(find.weights), self.claim):
                self.finds.append(find)
        return spent + visits * visit_work

    def _passes(
        self, convention: Convention
    ) -> Iterator[tuple[int, int, list[float], list[float], bool]]:
        runner = self.exercise.begin(convention, keep="average")
        run = runner.run
        assert run.lag
        for passes in runner.pass_ends():
            is_clean = not run.passes.mistakes[-1] and not runner.given
            yield passes, run.visits, flat(run.weights), flat(run.lag), is_clean

    def _kept(
        self,
        convention: Convention,
        passes: int,
        visits: int,
        last: list[float],
        lag: list[float],
        is_clean: bool,
    ) -> Iterator[tuple[str, int, list[float]]]:
        """What a run that stops here, or after more clean passes, would keep."""
        whole = self.exercise.plain.settings.max_iter
        count = whole if self.ends_only and is_clean else passes
        for keep in self.keeps:
            if keep == "pocket":
                yield (
                    keep,
                    count,
                    self.find(convention, self.readings[0], keep, convention.rate, count).weights,
                )
            elif keep != "average":
                yield keep, count, last
            elif visits and not convention.slip:
                length = len(convention.rows or self.exercise.X)
                counts = [count]
                if is_clean and not self.ends_only:
                    counts += self._later_passes(passes, visits, length, last, lag)
                for later in counts:
                    total = visits + (later - passes) * length
                    yield keep, later, average(last, lag, total)

    def _later_passes(
        self, passes: int, visits: int, length: int, last: list[float], lag: list[float]
    ) -> list[int]:
        """Usual numbers of passes, and the one at which the mean would come to the claim."""
        counts = [*ROUND_PASSES, *range(passes + 1, passes + 5)]
        at = max(range(len(self.values)), key=lambda at: abs(lag[at]))
        for gap in (last[at] - target[at] for target in self.targets):
            if gap and 0 < lag[at] / gap < 1e5 * length:
                counts.append(passes + round((lag[at] / gap - visits) / length))
        return [count for count in dict.fromkeys(counts) if count > passes]

    def _compare(
        self, convention: Convention, keep: str, passes: int, weights: list[float]
    ) -> Iterator[tuple[int, float]]:
        shown = weights[: len(self.values)]
        for rate, factor in inferred_factors(convention, hypot(*shown), self.claim).items():
            scaled = [factor * value for value in shown]
            for k, target in enumerate(self.targets):
                distance, reading = dist(scaled, target), self.readings[k]
                if distance <= self.reach and agree(reading.of(weights, factor), self.claim):
                    yield k, rate
                # With enough freedom some run is always near, so a plain one counts as nearer.
                freedom = convention.oddness + reading.cost + 2 * (keep == "average") + (rate != 1)
                distance *= (1 + freedom) * (1 + passes * 1e-6)
                if not convention.slip and (
                    self.nearest is None or distance <= self.nearest.distance
                ):
                    self.nearest = Near(distance, convention, reading, keep, rate, passes)

    def find(
        self, convention: Convention, reading: Reading, keep: str, rate: float, passes: int | None
    ) -> Find:
        """Trains with these options as a user would."""
        more = {"keep": keep} if rate == convention.rate else {"keep": keep, "eta0": rate}
        options = self.exercise.options(convention, passes, **more)
        training = self.exercise.training({**convention.options, **options})
        weights = training.fit().kept_weights(training.examples.backend)
        return Find(convention, reading, options, flat(weights))
