"""The report as JSON. docs/report.schema.json describes it."""

import json

from rubric.model.report import Report


def render(report: Report) -> str:
    return json_text(report.to_dict())


def json_text(data: object) -> str:
    # GitHub Actions obeys `##[command]` anywhere in a log. The escape reads back the same.
    return json.dumps(data, indent=2).replace("##[", "#\\u0023[")
