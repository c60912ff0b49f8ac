"""`rubric review`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import rubric
from rubric.cli import _shared as shared
from rubric.cli._progress import shown_if_slow
from rubric.cli._url import checked_url
from rubric.host.extras import needing_extra
from rubric.host.forking import forking_allowed
from rubric.model.errors import RubricError

if TYPE_CHECKING:
    from rubric.integrations.github_api import GitHub
    from rubric.integrations.pull_request import PullRequest
    from rubric.integrations.review import Review


@click.command("review")
@click.option("--repo", metavar="OWNER/NAME", envvar="GITHUB_REPOSITORY", show_envvar=True)
@click.option("--pr", type=int, metavar="NUMBER", help="Default: from the workflow's event.")
@click.option(
    "--api-url",
    metavar="URL",
    callback=checked_url,
    envvar="GITHUB_API_URL",
    show_envvar=True,
    default="https://api.github.com",
    help="For GitHub Enterprise, https://HOST/api/v3.",
)
@click.option("--report", "saved", metavar="FILE", help="Post this saved report; score nothing.")
@click.option("--output", metavar="FILE", help="Also save the report, for a later --report.")
@click.option("--dry-run", is_flag=True, help="Print what would be posted.")
@click.option(
    "--accept-label",
    metavar="NAME",
    default="rubric:accept",
    show_default=True,
    help="The label with which a maintainer accepts the findings.",
)
@click.option("--max-comments", type=click.IntRange(0), default=10, show_default=True, metavar="N")
@shared.python_option
@shared.profile_option
@shared.allow_option
@shared.fail_on_option
@shared.cache_option
def command(**given: Any) -> None:
    """Score a GitHub pull request from its merge base, and post the review.

    Run it in a clone that holds the pull request's commits. The token is read from GITHUB_TOKEN
    or GH_TOKEN.
    """
    from rubric.integrations.pull_request import PullRequest
    from rubric.integrations.review import to_review

    token = _token()
    event = _event() if given["pr"] is None else {}
    is_unplaced = given["pr"] is None and not event
    if is_unplaced and not (given["dry_run"] and given["saved"]):
        raise RubricError("name the pull request with --pr NUMBER")
    pull = PullRequest.from_json(event["pull_request"]) if "pull_request" in event else None
    if given["dry_run"] and (is_unplaced or (pull and not token)):
        report = _report(given, pull) if pull else _saved_report(given["saved"])
        link_base = pull.link_base if pull else ""
        _show(to_review(report, link_base=link_base, most_comments=given["max_comments"]))
    else:
        report = _post(given, token, event, pull)
    sys.exit(shared.exit_status(report, given["fail_on"]))


def _post(
    given: dict[str, Any], token: str | None, event: dict[str, Any], pull: "PullRequest | None"
) -> "rubric.Report":
    from dataclasses import replace

    if not token and not given["dry_run"]:
        raise RubricError("set GITHUB_TOKEN to post a review, or pass --dry-run")
    if (given["repo"] or "").count("/") != 1:
        raise RubricError("name the repository with --repo OWNER/NAME")
    with needing_extra("github"):
        from rubric.integrations.github_api import GitHub, explained_failures
        from rubric.integrations.posting import post_report

    with explained_failures(token):
        api = GitHub(given["api_url"], given["repo"], token)
        pull = pull or api.pull_request(given["pr"] or _number_of_run(api, event))
        report = _report(given, pull)
        # A fork wrote the saved report, so the commit that it is about is taken from the event.
        if scored := event.get("workflow_run", {}).get("head_sha"):
            report = replace(report, head=scored)
        posting = post_report(
            api,
            pull.number,
            report,
            label=given["accept_label"],
            labelled_commit=pull.head if _sets(given["accept_label"], event) else None,
            most_comments=given["max_comments"],
            dry_run=given["dry_run"],
        )
    if given["dry_run"]:
        _show(posting.review)
    elif posting.read_only:
        shared.print_report(posting.report, "github")
        if job_summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            shared.write_text(job_summary, posting.review.summary, mode="a")
    else:
        shared.print_report(posting.report, "text", notes=True)
    shared.complain(posting.outcome)
    return posting.report


def _report(given: dict[str, Any], pull: "PullRequest") -> "rubric.Report":
    from dataclasses import replace

    from rubric.render import render_report
    from rubric.sources.git import Repository

    if given["saved"]:
        return _saved_report(given["saved"])
    here = Path()
    with Repository(here) as repository:
        if missing := [commit for commit in (pull.base, pull.head) if not repository.find(commit)]:
            fetch = f"git fetch origin {' '.join(missing)}"
            raise RubricError(f"this clone lacks commits of the pull request; run `{fetch}`")
        base = repository.merge_base(pull.base, pull.head)
    sides = rubric.Revision(here, base), rubric.Revision(here, pull.head)
    with shown_if_slow() as progress, forking_allowed():
        options = shared.scoring_options(given)
        report = rubric.score(*sides, task=pull.task, progress=progress, **options)
    report = replace(report, head=pull.head)
    if given["output"]:
        shared.write_text(given["output"], render_report(report, "json"))
    return report


def _saved_report(location: str) -> "rubric.Report":
    from rubric.engine.stored import load_report, parse_json

    return load_report(parse_json(shared.read_text(location, "the report"), location), location)


def _token() -> str | None:
    token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
    # The HTTP library's complaint about a malformed header would quote it.
    if not (token.isascii() and token.isprintable()):
        raise RubricError("the GitHub token holds characters that no token has")
    return token or None


def _event() -> dict[str, Any]:
    """Return the workflow's event, or nothing if it is not about a pull request."""
    from rubric.engine.stored import parse_json

    path = os.environ.get("GITHUB_EVENT_PATH")
    event = parse_json(shared.read_text(path, "the event"), path) if path else None
    is_about_one = isinstance(event, dict) and event.keys() & {"pull_request", "workflow_run"}
    return event if isinstance(event, dict) and is_about_one else {}


def _sets(label: str, event: dict[str, Any]) -> bool:
    return event.get("action") == "labeled" and event.get("label", {}).get("name") == label


def _number_of_run(api: "GitHub", event: dict[str, Any]) -> int:
    """A `workflow_run` event does not name a fork's pull request, only its branch."""
    run = event["workflow_run"]
    head = f"{run['head_repository']['owner']['login']}:{run['head_branch']}"
    if number := api.number_for(head):
        return number
    raise RubricError(f"no open pull request comes from {head}")


def _show(review: "Review") -> None:
    from rubric.render.wording import printable

    shared.echo(review.summary)
    for comment in review.comments:
        shared.echo(f"\n--- comment on {printable(comment.path)}:{comment.line}\n{comment.body}")
