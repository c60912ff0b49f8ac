"""`rubric review` over HTTP, against a stand-in for GitHub."""

import json
import os
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from github_stand_in import PREFIX, TOKEN, StandIn

from rubric import RubricError, to_review
from rubric.integrations import github_retry
from rubric.integrations.github_api import GitHub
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
WORSE = f"{FAULTY}print(os.path.is_link('x'))\n"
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

        yield SimpleNamespace(github=github, review=review, push=push, repo=repo, url=url + PREFIX)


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
    pr.push(WORSE)
    assert pr.review().returncode == 1
    assert "1 error" in pr.github.comments[0]["body"]


@pytest.mark.parametrize("posted", [True, False])
def test_a_label_whose_own_run_was_cancelled_does_not_cover_the_next_push(pr, posted):
    if posted:
        pr.review()
    pr.github.label("rubric:accept", "maintainer")
    pr.push(WORSE)
    assert pr.review().returncode == 1
    summary = pr.github.comments[0]["body"]
    assert ("1 error" if posted else "3 errors") in summary
    assert "set it again" in summary
    assert pr.review(event=pr.github.label("rubric:accept", "maintainer")).returncode == 0


def test_a_label_does_not_cover_a_push_that_came_just_before_it(pr):
    pr.review()
    pr.push(WORSE)
    assert pr.review(event=pr.github.label("rubric:accept", "maintainer")).returncode == 1


def test_a_label_that_github_lists_late_does_not_cover_what_was_posted_meanwhile(pr):
    pr.github.label("rubric:accept", "maintainer")
    events, pr.github.events = pr.github.events, []
    pr.push(WORSE)
    pr.review()
    pr.github.events = events
    assert pr.review().returncode == 1


def test_with_a_read_only_token_a_label_covers_only_its_own_commit(pr):
    pr.github.read_only = True
    assert pr.review(event=pr.github.label("rubric:accept", "maintainer")).returncode == 0
    pr.push(WORSE)
    other = {"action": "labeled", "label": {"name": "bug"}, "pull_request": pr.github.pull}
    assert pr.review(event=other).returncode == 1


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(
        github_retry, "time", SimpleNamespace(sleep=slept.append, time=lambda: 1000)
    )
    return slept


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (429, {"Retry-After": 7}, 7),
        (429, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1030}, 31),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1030}, 31),
        (429, {"X-RateLimit-Remaining": 9, "X-RateLimit-Reset": 4000}, 60),
    ],
)
def test_a_rate_limit_is_waited_out_for_as_long_as_github_says(pr, waits, status, headers, wait):
    pr.github.failures = [(status, {"message": "API rate limit exceeded"}, headers)]
    GitHub(pr.url, "acme/shop", TOKEN).put_summary(7, None, "text")
    assert (waits, pr.github.writes) == ([wait], ["/issues/7/comments"])


def test_the_waits_of_a_run_end_at_two_minutes_in_all(pr, waits):
    api = GitHub(pr.url, "acme/shop", TOKEN)
    limit = 403, {"message": "You have exceeded a secondary rate limit"}, {"Retry-After": 50}
    pr.github.failures = [limit, limit]
    api.put_summary(7, None, "text")
    pr.github.failures = [limit]
    with pytest.raises(RubricError, match="rate limit lasts 50 s more"):
        api.put_summary(7, None, "text")
    assert waits == [50, 50]


@pytest.mark.parametrize("token", [TOKEN, ""])
def test_a_dry_run_prints_and_posts_nothing(pr, token):
    output = pr.review("--dry-run", GITHUB_TOKEN=token).stdout
    assert "## rubric: fail" in output
    assert "comment on main.py:3" in output
    assert pr.github.writes == []


def test_a_rejected_token_is_not_printed(pr):
    run = pr.review(GITHUB_TOKEN="another-token-987654")
    assert (run.returncode, "401" in run.stderr, "987654" in run.stderr) == (2, True, False)


def run_step(name, cwd, **variables):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    [script] = [step["run"] for step in steps if step.get("name") == name]
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--depth=1"],
        ["--filter=blob:none"],
        ["--filter=tree:0", "--depth=1", "--sparse"],
    ],
)
def test_the_action_fetches_what_a_checkout_lacks(pr, tmp_path, options):
    clone = tmp_path / "clone"
    git(pr.repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", *options, pr.repo.as_uri(), clone)
    assert pr.review(cwd=clone).returncode == 2
    commits = {side.upper(): pr.github.pull[side]["sha"] for side in ("base", "head")}
    assert run_step("Fetch the history", clone, **commits).returncode == 0
    assert pr.review(cwd=clone).returncode == 1


def test_the_action_takes_a_containers_checkout(pr, tmp_path):
    clone, settings = tmp_path / "clone", tmp_path / "gitconfig"
    git(tmp_path, "clone", "-q", pr.repo, clone)
    git(tmp_path, "config", "--file", settings, "safe.directory", pr.repo / ".git")
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": str(settings)}
    assert "ownership" in pr.review(cwd=clone, **foreign).stderr
    commits = {side.upper(): pr.github.pull[side]["sha"] for side in ("base", "head")}
    assert run_step("Fetch the history", clone, **commits, **foreign).returncode == 0
    assert pr.review(cwd=clone, **foreign).returncode == 1
    assert "install git" in run_step("Fetch the history", tmp_path).stdout


@pytest.mark.parametrize("program", ["bin/python", "Scripts/python.exe"])
def test_the_action_finds_its_interpreter_and_that_ones_library(tmp_path, program):
    stand_in = f"""#!/bin/sh
        test -d "${{LD_LIBRARY_PATH%%:*}}" || exit 127
        if [ "$3" = venv ]; then install -D "$0" "$4/{program}"; else echo "$@"; fi
    """
    write(tmp_path, {"tools/bin/python": stand_in, "tools/lib/libpython.so": ""})
    (python := tmp_path / "tools/bin/python").chmod(0o755)
    places = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": str(tmp_path / "outputs")}
    assert (
        "pip install" in run_step("Install rubric", tmp_path, PYTHON=str(python), **places).stdout
    )
    lines = (tmp_path / "outputs").read_text().splitlines()
    outputs = {name.upper(): value for name, value in (line.split("=") for line in lines)}
    review = run_step("Review", tmp_path, FAIL_ON="never", **outputs)
    assert review.stdout == "-I -m rubric review --fail-on never\n"


@pytest.mark.parametrize(("path", "installs"), [("web/é app.tsx", True), ("app.json", False)])
def test_the_action_installs_typescript_where_there_is_some(tmp_path, path, installs):
    write(tmp_path, {path: "", "python": '#!/bin/sh\necho "$@"\nexit 2\n'})
    (tmp_path / "python").chmod(0o755)
    for command in "init -q", "add .", "commit -qm start":
        git(tmp_path, *command.split())
    run = run_step("Install TypeScript", tmp_path, PYTHON="./python", BASE="HEAD", HEAD="HEAD")
    assert (run.returncode, "rubric install typescript" in run.stdout) == (0, installs)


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
