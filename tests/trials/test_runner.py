import json
import threading

import pytest

from rubric import RubricError
from rubric.trials import Agent, Endpoint, Prices, load_tasks, read_trials, run_tasks, runner
from support import run_rubric, serving, write

KEY = "stand-in-key-0123456789"
SOLUTION = "def double(number):\n    return 2 * number\n"
REPLY = f"Here it is.\n\n```python\n{SOLUTION}```\n"
USAGE = {
    "prompt_tokens": 1000,
    "completion_tokens": 200,
    "prompt_tokens_details": {"cached_tokens": 400},
    "completion_tokens_details": {"reasoning_tokens": 50},
}


@pytest.fixture
def folder(tmp_path):
    task = "id: double\n    prompt: Write double(number).\n    check: python check_double.py"
    check = "from solution import double\n\nassert double(21) == 42\n"
    return write(tmp_path, {"tasks.yaml": f"tasks:\n  - {task}\n", "check_double.py": check})


def run(folder, model, **options):
    tasks, options = load_tasks(folder / "tasks.yaml"), {"tries": 1} | options
    return run_tasks(tasks, model, folder / "out.jsonl", name="m", sandbox="none", **options)


def completion(text=REPLY, finish="stop", usage=USAGE, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"content": text, **message}}
    return 200, {"model": "m-2026-01-01", "choices": [choice], "usage": usage}, {}


def scripted(*answers):
    """Return a handler that gives these answers in turn, and the requests that it got."""
    requests = []

    def handler(request, body):
        requests.append((request.headers["Authorization"], body))
        answer = answers[len(requests) - 1]
        return answer() if callable(answer) else answer

    return handler, requests


def test_a_trial_records_what_was_asked_and_what_it_took(folder):
    handler, requests = scripted(completion(f"{REPLY}Your key is {KEY}."))
    with serving(handler) as url:
        done = run_rubric(
            *("run", "tasks.yaml", "--model=m-latest", "--output=out.jsonl", f"--endpoint={url}"),
            *("--tries=1", "--temperature=0.2", "--sandbox=none"),
            *("--price-input=2", "--price-cached=1", "--price-output=10"),
            cwd=folder,
            env={"OPENAI_API_KEY": KEY},
        )
    assert (done.returncode, "moving alias" in done.stderr) == (0, True)
    [(authorization, request)] = requests
    assert (authorization, request["temperature"]) == (f"Bearer {KEY}", 0.2)
    assert "42" not in json.dumps(request)
    written = (folder / "out.jsonl").read_text()
    assert KEY not in written
    trial = json.loads(written)
    assert trial["prompt"] == request["messages"][0]["content"]
    assert (trial["model"], trial["reported_model"]) == ("m-latest", "m-2026-01-01")
    assert trial["tokens"] == {"input": 1000, "cached": 400, "reasoning": 50, "output": 200}
    assert trial["cost"] == pytest.approx(0.0036)
    assert "+    return 2 * number" in trial["diff"]
    assert (trial["verdict"], trial["summary"]["passed_tests"]) == ("pass", True)


def test_an_endpoints_failure_is_retried_then_set_apart_then_redone(folder):
    released = threading.Event()
    limited, down = (429, {"error": {}}, {"Retry-After": 0}), (503, {"error": {}}, {})
    handler, requests = scripted(limited, lambda: released.wait(30) and down, down, completion())
    with serving(handler) as url:
        [failed] = run(folder, Endpoint("m", url, timeout=1, attempts=3, first_wait=0.01))
        released.set()
        assert (failed.status, failed.score, len(requests)) == ("endpoint_failed", None, 3)
        assert run(folder, Endpoint("m", url))[0].report.verdict == "pass"


def test_replies_that_are_cut_off_refused_or_without_usage(folder):
    handler, _ = scripted(
        completion(REPLY[:40], "length"),
        completion(None, refusal="No."),
        completion("I would rather not."),
        completion(usage=None),
    )
    with serving(handler) as url:
        cut, refused, useless, unmetered = run(
            folder, Endpoint("m", url), tries=4, prices=Prices(1, 1)
        )
    assert (cut.cut_off, cut.score) == (True, 0)
    assert (refused.status, refused.score, useless.score) == ("refused", 0, 0)
    assert (unmetered.report.verdict, unmetered.cost, unmetered.tokens.input) == (
        "pass",
        None,
        None,
    )


def test_a_rejected_key_stops_the_run(folder):
    with serving(scripted((401, {}, {}))[0]) as url, pytest.raises(RubricError, match="401"):
        run(folder, Endpoint("m", url), tries=3)


def test_a_run_killed_while_scoring_does_not_pay_again(folder, monkeypatch):
    prompts = []

    def model(prompt):
        prompts.append(prompt)
        return REPLY

    def interrupt(*arguments):
        raise KeyboardInterrupt

    run(folder, model)
    with monkeypatch.context() as patch:
        patch.setattr(runner, "judged", interrupt)
        with pytest.raises(KeyboardInterrupt):
            run(folder, model, tries=2)
    trials = run(folder, model, tries=2)
    assert len(prompts) == 2
    assert [each.to_dict() for each in read_trials([folder / "out.jsonl"])] == [
        each.to_dict() for each in trials
    ]
    assert [path.name for path in folder.glob("out*")] == ["out.jsonl"]


def test_an_agent_works_in_a_fresh_folder_without_the_hidden_files(folder):
    agent = Agent(f"ls -A; cat; printf '{SOLUTION}' > solution.py")
    for trial in run(folder, agent, tries=2):
        assert trial.reply == trial.prompt
        assert (trial.harness, trial.report.verdict) == ("agent", "pass")


def test_an_agent_that_hangs_fails_or_is_missing(folder):
    [slow] = run(folder, Agent("sleep 600", timeout=0.2), harness="slow")
    assert (slow.cut_off, slow.score) == (True, 0)
    assert run(folder, Agent("exit 3"))[0].status == "endpoint_failed"
    with pytest.raises(RubricError, match="no-such-agent"):
        run(folder, Agent("no-such-agent"))
