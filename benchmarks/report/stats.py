"""Statistics that a few wild samples cannot move. None stands for a side that has not run."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple


def median(figures: Sequence[float]) -> float | None:
    """Of two in the middle it is the lower, so that it is a figure that was measured."""
    return statistics.median_low(figures) if figures else None


def least(figures: Sequence[float]) -> float | None:
    return min(figures, default=None)


def quotient(dividend: float | None, divisor: float | None) -> float | None:
    return dividend / divisor if dividend is not None and divisor else None


def spread(figures: Sequence[float]) -> float | None:
    """The interquartile range, in per cent of the median."""
    if not figures:
        return None
    return quotient(100 * _range_without(len(figures) // 4, figures), median(figures))


class Estimate(NamedTuple):
    value: float
    # Half of its 95% interval.
    margin: float


def extra_cost(base: Sequence[float], other: Sequence[float]) -> Estimate | None:
    """The median of what `other` takes more than `base` in the same round, in per cent.

    The machine's speed drifts between rounds by more than such a cost, so rounds must pair up.
    """
    if not base or len(base) != len(other):
        return None
    costs = [100 * (more / less - 1) for less, more in zip(base, other)]
    # The count of samples below the true median is binomial, with a deviation of sqrt(n) / 2.
    outside = max(0, int((len(costs) - 1) / 2 - 1.96 * math.sqrt(len(costs)) / 2))
    return Estimate(statistics.median_low(costs), _range_without(outside, costs) / 2)


def _range_without(at_each_end: int, figures: Sequence[float]) -> float:
    ordered = sorted(figures)
    return ordered[-1 - at_each_end] - ordered[at_each_end]
