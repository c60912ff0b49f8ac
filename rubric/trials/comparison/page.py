"""A comparison as one page that needs no script and no other file."""

from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any

from rubric.render.wording import figure
from rubric.trials.comparison import tables
from rubric.trials.comparison.standings import Comparison, Standing


def as_html(comparison: Comparison) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["figure"] = figure
    tries = defaultdict(list)
    for column, standing in enumerate(comparison.standings):
        for each in standing.tries:
            tries[(each.trial.suite, each.trial.task), column].append(each)
    return environment.get_template("page.html").render(
        comparison=comparison,
        labels=[tables.label(comparison, each) for each in comparison.standings],
        ranking=tables.ranking(comparison),
        conclusions=list(tables.conclusions(comparison)),
        details=[tables.categories(comparison), tables.failures(comparison)],
        tries=tries,
        plot=_plot(comparison),
    )


def _lines_changed(standing: Standing) -> float | None:
    reports = [each.trial.report for each in standing.tries if each.trial.report]
    sizes = [sum(file.added + file.removed for file in report.files) for report in reports]
    return fmean(sizes) if sizes else None


_COSTS: dict[str, Callable[[Standing], float | None]] = {
    "cost of a trial": lambda each: each.cost_per_trial,
    "median seconds (no prices were given)": lambda each: each.latency and each.latency[1],
    "lines changed in a trial (no cost was recorded)": _lines_changed,
}


def _plot(comparison: Comparison) -> dict[str, Any] | None:
    """Place each model by the first kind of cost that was recorded. `x` runs from 0 to 1."""
    scored = [each for each in comparison.standings if each.score is not None]
    for axis, cost_of in _COSTS.items():
        costs = [(each, cost) for each in scored if (cost := cost_of(each)) is not None]
        if costs:
            step = float(f"{max(cost for _, cost in costs) / 3 or 1:.1g}")
            return {
                "axis": axis,
                "ticks": [f"{step * n:g}" for n in range(6)],
                "points": [
                    {"x": cost / (5 * step), "label": tables.label(comparison, each), "of": each}
                    for each, cost in costs
                ],
                "missing": len(scored) - len(costs),
            }
    return None
