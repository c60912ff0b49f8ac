"""The report as JSON. docs/report.schema.json describes it."""

import json

from rubric.model.report import Report


def render(report: Report) -> str:
    return json.dumps(report.to_dict(), indent=2)
