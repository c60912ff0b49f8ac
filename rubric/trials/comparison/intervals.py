"""Confidence intervals over tasks. Tries of one task are alike, so the task is the unit."""

from collections import Counter
from collections.abc import Mapping
from math import sqrt
from statistics import NormalDist

TaskKey = tuple[str, str]
"""A suite and a task."""

_Z = NormalDist().inv_cdf(0.975)
_T_FOR_FEW = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


def suite_mean(values: Mapping[TaskKey, float]) -> float:
    """Return the mean in which suites weigh equally, and tasks equally within a suite."""
    return sum(weight * values[task] for task, weight in _weights(values).items())


def margin(values: Mapping[TaskKey, float]) -> float | None:
    """Return half the width of the 95% interval of `suite_mean`. One task gives none."""
    count = len(values)
    if count < 2:
        return None
    weights, mean = _weights(values), suite_mean(values)
    squares = sum((weights[task] * (value - mean)) ** 2 for task, value in values.items())
    effective_count = 1 / sum(weight**2 for weight in weights.values())
    return _t(max(1, round(effective_count) - 1)) * sqrt(squares * count / (count - 1))


def _weights(values: Mapping[TaskKey, float]) -> dict[TaskKey, float]:
    sizes = Counter(suite for suite, _ in values)
    return {task: 1 / (len(sizes) * sizes[task[0]]) for task in values}


def _t(freedom: int) -> float:
    """Student's t at 97.5%. From five degrees of freedom, this series is within 0.02."""
    series = (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    return _T_FOR_FEW.get(freedom, _Z + series)
