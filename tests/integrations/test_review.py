"""`rubric review` over HTTP, against a stand-in for GitHub."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from github_stand_in import PREFIX, TOKEN, StandIn

from rubric import to_review
from rubric.model.report import ChangedFile
from support import (
    ROOT,
    commit,
    finding,
    git,
    python_blocks,
    report_with,
    run_rubric,
    serving,
    write,
)

FAULTY = "import os\n\nprint(os.path.is_file('x'))\nprint(os.path.is_dir('x'))\n"
STRANGER = {"login": "stranger", "type": "User"}


@pytest.fixture
def pr(tmp_path):
    repo = tmp_path / "repo"
    commit(repo, {"main.py": "import os\n"})
    git(repo, "branch", "topic")
    base = commit(repo, {"on_main.py": "x = 1\n"})
    git(repo, "switch", "-q", "topic")
    github = StandIn(base, commit(repo, {"main.py": FAULTY}), {("main.py", n) for n in range(1, 9)})
    with serving(github) as url:
        settings = {
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_API_URL": url + PREFIX,
            "GITHUB_REPOSITORY": "acme/shop",
        }

        def review(*options, event=None, cwd=repo, **env):
            path = tmp_path / "event.json"
            path.write_text(json.dumps(event or {"pull_request": github.pull}))
            env = settings | {"GITHUB_EVENT_PATH": str(path)} | env
            run = run_rubric("review", *options, cwd=cwd, env=env)
            assert TOKEN not in run.stdout + run.stderr
            return run

        def push(code):
            github.pull["head"] = {"sha": commit(repo, {"main.py": code})}

        yield SimpleNamespace(github=github, review=review, push=push, repo=repo)


def test_one_summary_is_kept_current_and_no_comment_is_repeated(pr):
    forged = pr.github.comment("<!-- rubric:summary -->\nmine", STRANGER)
    for number in range(120):
        pr.github.comment(f"Remark {number}", STRANGER)
    assert pr.review().returncode == 1
    assert [each["line"] for each in pr.github.inline] == [3, 4]
    summary = pr.github.comments[-1]
    assert f"/blob/{pr.github.pull['head']['sha']}/main.py#L3" in summary["body"]
    assert "in 1 changed file" in summary["body"]

    pr.review("--pr", "7")
    assert pr.github.writes == ["/issues/7/comments", "/pulls/7/reviews"]

    pr.push(f"\n{FAULTY}print(os.path.is_link('x'))\n")
    pr.review()
    assert [each["line"] for each in pr.github.inline] == [3, 4, 6]
    assert (len(pr.github.comments), "3 errors" in summary["body"]) == (122, True)
    assert forged["body"].endswith("mine")


def test_a_rejected_inline_comment_does_not_lose_the_others(pr):
    pr.github.diff_lines = {("main.py", 4)}
    assert "rejected 1" in pr.review().stderr
    assert [each["line"] for each in pr.github.inline] == [4]


def test_a_rate_limit_is_waited_out_but_a_failed_post_is_not_repeated(pr):
    limited = {"message": "You have exceeded a secondary rate limit"}
    pr.github.failures = [(403, limited, {"Retry-After": 1}), (502, {"message": "Bad Gateway"}, {})]
    run = pr.review()
    assert (run.returncode, "502" in run.stderr) == (2, True)
    assert pr.github.failures == pr.github.writes == []


def test_a_read_only_token_falls_back_and_a_later_job_posts_the_saved_report(pr, tmp_path):
    pr.github.read_only = True
    saved, job_summary = tmp_path / "report.json", tmp_path / "summary.md"
    run = pr.review("--output", saved, GITHUB_STEP_SUMMARY=str(job_summary))
    assert (run.returncode, run.stdout.count("::error file=main.py")) == (1, 2)
    assert "rubric: fail" in job_summary.read_text()

    pr.github.read_only = False
    finished = {
        "head_sha": pr.github.pull["head"]["sha"],
        "head_branch": "topic",
        "head_repository": {"owner": STRANGER},
    }
    pr.review("--report", saved, event={"workflow_run": finished}, cwd=tmp_path)
    assert (len(pr.github.comments), len(pr.github.inline)) == (1, 2)


def test_nothing_is_posted_about_a_head_that_has_moved_on(pr):
    event = {"pull_request": dict(pr.github.pull)}
    pr.push("import os\n")
    assert "newer commit" in pr.review(event=event).stderr
    assert pr.github.writes == []


def test_only_a_maintainers_label_accepts_and_only_what_was_there(pr):
    pr.github.pull["body"] = "rubric:accept RUBRIC_ALLOW=hallucination"
    pr.github.label("rubric:accept", "stranger")
    assert pr.review().returncode == 1
    pr.github.label("rubric:accept", "maintainer")
    assert pr.review().returncode == 0
    assert "Allowed" in pr.github.comments[0]["body"]
    pr.push(f"{FAULTY}print(os.path.is_link('x'))\n")
    assert pr.review().returncode == 1
    assert "1 error" in pr.github.comments[0]["body"]


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_dry_run_prints_and_posts_nothing(pr, token):
    output = pr.review("--dry-run", GITHUB_TOKEN=token).stdout
    assert "## rubric: fail" in output
    assert "comment on main.py:3" in output
    assert pr.github.writes == []


def test_a_rejected_token_is_not_printed(pr):
    run = pr.review(GITHUB_TOKEN="another-token-987654")
    assert (run.returncode, "401" in run.stderr, "987654" in run.stderr) == (2, True, False)


def test_the_actions_fetch_step_mends_a_shallow_checkout(pr, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth=1", pr.repo.as_uri(), clone)
    assert "git fetch" in pr.review(cwd=clone).stderr
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    [fetch] = [step["run"] for step in steps if step.get("name") == "Fetch the history"]
    commits = {side.upper(): pr.github.pull[side]["sha"] for side in ("base", "head")}
    subprocess.run(["bash", "-ec", fetch], cwd=clone, env=os.environ | commits, check=True)
    assert pr.review(cwd=clone).returncode == 1


def test_inline_comments_are_capped_and_only_on_added_lines():
    file = ChangedFile(
        path="shop/cart.py", status="added", added=30, removed=0, sha256="", added_ranges=((5, 34),)
    )
    findings = [finding(line=n, fingerprint=str(n)) for n in range(1, 40)]
    report = report_with(*findings, files=(file,))
    comments = to_review(report).comments
    assert [comment.line for comment in comments] == list(range(5, 15))
    assert to_review(report, posted=[comment.body for comment in comments]).comments == ()


def test_the_manuals_backend(pr, tmp_path):
    example = {}
    exec(python_blocks("docs/pull-requests.md")[0], example)
    posts = []
    forge = SimpleNamespace(
        own_inline_comments=lambda number: [],
        set_summary=lambda number, body: posts.append(body),
        comment_on_line=lambda number, commit, path, line, body: posts.append((path, line)),
        set_status=lambda commit, verdict: posts.append(verdict),
    )
    write(pr.repo, {"main.py": "not what was pushed"})
    example["on_pull_request"](forge, pr.repo, pr.github.pull)
    assert posts[1:] == [("main.py", 3), ("main.py", 4), "fail"]


def test_a_saved_report_can_be_previewed_without_a_pull_request(tmp_path):
    write(tmp_path, {"report.json": json.dumps(report_with().to_dict())})
    options = {"cwd": tmp_path, "env": {"GITHUB_EVENT_PATH": ""}}
    assert (
        "## rubric" in run_rubric("review", "--dry-run", "--report=report.json", **options).stdout
    )
    assert "--pr" in run_rubric("review", "--report=report.json", **options).stderr
    assert "https://" in run_rubric("review", "--api-url=127.0.0.1:1", **options).stderr
