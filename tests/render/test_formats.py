import json
import re

import pytest
from markdown_it import MarkdownIt

from rubric import RubricError, StageResult, load_report, score
from rubric.model.finding import Related, Unchecked
from rubric.render import FORMATS, markdown, render_report, text
from support import finding, report_with

NASTY = (
    "@octocat #12 <img src=x> [a](http://x.example) www.x.example `` ``` | </details> "
    "<!-- rubric:summary -->\n::error::x\r```\n##[error]y \x1b[2J\u202e"
)


def nasty_report():
    fields = dict.fromkeys(("path", "message", "hint", "source", "subject"), NASTY)
    return report_with(
        finding(**fields, details=(NASTY,), related=(Related(NASTY, 1, NASTY),)),
        unchecked=(Unchecked(NASTY, NASTY),),
        stages=(StageResult("failed", NASTY, details=(NASTY,), name=NASTY),),
        repairs=(NASTY,),
        task={"symbols": [NASTY]},
    )


def test_the_terminal_report_underlines_by_what_the_eye_sees():
    source = "\tprint('価格', os.nope)"
    lines = text.render(report_with(finding(source=source, column=14, end_column=21))).splitlines()
    assert lines[:4] == [
        "error[retry.unbounded]: fetch never gives up",
        " --> shop/cart.py:3:14",
        "3 |     print('価格', os.nope)",
        "  |                   ^^^^^^^",
    ]
    assert lines[-1].startswith("FAIL  39.4/100")


def test_a_clean_report_takes_two_lines_and_says_what_was_not_measured():
    lines = text.render(report_with()).splitlines()
    assert len(lines) == 2
    assert "not measured: correctness, clarification, cost" in lines[0]


def test_notes_fold_into_one_line_unless_asked_for():
    notes = [finding("scope.churn", "note", line=n, message="A fact") for n in (1, 2)]
    report = report_with(finding(), *notes, finding("api.changed-value", "note"))
    folded = text.render(report)
    assert "\n3 notes: scope.churn (2), api.changed-value; --notes shows them\n" in folded
    assert "A fact" not in folded
    assert text.render(report, notes=True).count("note[scope.churn]: A fact") == 2


def test_many_files_in_another_language_take_one_line():
    gaps = [Unchecked(f"{x}.go", "it is Go", blocking=False) for x in "abcd"]
    shown = text.render(report_with(unchecked=(*gaps, Unchecked("e.py", "it is too large"))))
    assert "unchecked: a.go and 3 other files: it is Go\nunchecked: e.py: it is too large" in shown


def test_code_quality_has_what_gitlab_requires_and_names_what_was_not_checked():
    gaps = Unchecked("a.py", "it is too large"), Unchecked("b.py", "it is too large")
    report = report_with(finding(hint="Stop.", fingerprint="f1"), unchecked=gaps)
    first, *others = json.loads(render_report(report, "gitlab"))
    assert first == {
        "check_name": "retry.unbounded",
        "description": "fetch never gives up. Stop.",
        "severity": "critical",
        "fingerprint": "f1",
        "location": {"path": "shop/cart.py", "lines": {"begin": 3}},
    }
    assert [issue["location"]["path"] for issue in others] == ["a.py", "b.py"]
    assert len({issue["fingerprint"] for issue in others}) == 2


def test_colour_adds_nothing_but_colour():
    coloured = text.render(nasty_report(), color=True)
    assert coloured != re.sub(r"\x1b\[\d+m", "", coloured) == text.render(nasty_report())


@pytest.mark.parametrize("name", FORMATS)
def test_no_control_sequence_or_workflow_command_gets_through(name):
    output = render_report(nasty_report(), name)
    assert not {"\x1b", "\r", "\u202e"} & set(output)
    assert "##[" not in output
    commands = re.findall(r"^\s*::", output, re.MULTILINE)
    assert len(commands) == (3 if name == "github" else 0)


def test_in_markdown_the_patchs_text_is_only_ever_code():
    output = markdown.render(nasty_report())
    blocks = MarkdownIt("commonmark").enable("table").parse(output)
    tokens = [child for block in blocks for child in block.children or [block]]
    outside_code = " ".join(t.content for t in tokens if t.type not in ("code_inline", "fence"))
    assert not re.search(r"@|#|img|example|<!--", outside_code)
    assert outside_code.count("</details>") == outside_code.count("<details>") == 1
    assert [t.attrs["href"][:4] for t in tokens if t.type == "link_open"] == ["%40o"]
    assert "<!-- rubric" not in output


def test_markdown_fits_in_a_comment_with_errors_first():
    many = [finding(severity="warning", message="価格 " * 80, line=n + 1) for n in range(3000)]
    output = markdown.render(report_with(*many, finding(message="The one error")))
    assert len(output.encode()) <= markdown.GITHUB_COMMENT_LIMIT
    assert output.index("The one error") < output.index("<details>") < output.index("| Category")
    assert "did not fit" in output


def test_annotations_escape_their_properties():
    output = render_report(
        report_with(finding(path="a,b:c.py", message="100%", hint="Stop.")), "github"
    )
    assert output.startswith(
        "::error file=a%2Cb%3Ac.py,line=3,title=retry.unbounded::100%25%0AStop."
    )


def test_sarif_has_rule_help_and_fingerprints_that_survive_moved_lines():
    def run_for(padding):
        report = score("", f"{padding}import os\nos.path.is_file('x')\n")
        return json.loads(render_report(report, "sarif"))["runs"][0]

    first, moved = run_for(""), run_for("\n\n")
    assert "Flagged" in first["tool"]["driver"]["rules"][0]["help"]["text"]
    assert first["results"][0]["locations"] != moved["results"][0]["locations"]
    assert first["results"][0]["partialFingerprints"] == moved["results"][0]["partialFingerprints"]


def test_sarif_has_what_code_scanning_requires():
    findings = (
        finding("security.sql-injection", column=5, end_column=9, source="    run(query)"),
        finding(source="while True:"),
        finding("api.removed-name", removed=True, column=5, end_column=10),
    )
    [run] = json.loads(render_report(report_with(*findings), "sarif"))["runs"]
    rules = {rule["id"]: rule["properties"] for rule in run["tool"]["driver"]["rules"]}
    ranked = {name: x["security-severity"] for name, x in rules.items() if "security-severity" in x}
    assert ranked == {"security.sql-injection": "8.0"}
    assert [result["locations"][0]["physicalLocation"]["region"] for result in run["results"]] == [
        {"startLine": 3, "startColumn": start, "endLine": 3, "endColumn": end}
        for start, end in ((5, 9), (1, 12), (1, 1))
    ]


def test_a_stored_report_opens_whole_and_a_damaged_one_names_the_key():
    stored = json.loads(render_report(nasty_report(), "json"))
    assert load_report(stored | {"a later key": 1}).to_dict() == stored
    with pytest.raises(RubricError, match="schema 2"):
        load_report(stored | {"schema": 2})
    with pytest.raises(RubricError, match="between 0 and 100"):
        load_report(stored | {"score": float("nan")})
    stored["findings"][0]["line"] = "1) @octocat"
    with pytest.raises(RubricError, match=r"findings\[0\]\.line"):
        load_report(stored)
