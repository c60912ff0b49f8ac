"""What the hook holds an agent to, and what it does not."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

import rubric
from rubric.integrations.agents import checkpoint
from rubric.integrations.agents.hook import respond
from rubric.integrations.agents.protocols import AGENTS
from support import commit, git, write

SHAPES = "def area(side):\n    return side * side\n"
SWALLOWS = "def read(path):\n    try:\n        return open(path).read()\n    except Exception:\n"
SWALLOWS += "        pass\n"
KEY = "ghp_" + "Zq8rT3mK9vB2xN7cL4wP6sD1fG5hJ0yUaE3i"


def fault(name):
    return f"\n\ndef {name.lower()}(side):\n    return {name} * side\n"


class Session:
    """A conversation with an agent in a project."""

    def __init__(self, folder, agent="claude"):
        self.folder, self.agent = folder, AGENTS[agent]
        self.scored = []

    def send(self, moment, fail_on="error", **fields):
        name = next(name for name, each in self.agent.events.items() if each == moment)
        event = {"session_id": "one", "cwd": str(self.folder), "hook_event_name": name} | fields
        return respond(self.agent, json.dumps(event).encode(), self.score, fail_on=fail_on)[0]

    def score(self, original, modified, *, prompts, reply):
        report = rubric.score(original, modified, task="\n\n".join(prompts), reply=reply)
        self.scored.append((reply, [file.path for file in report.files]))
        return report

    def ask(self, prompt="Go on.", **fields):
        assert self.send("prompt", prompt=prompt, **fields) in ({}, {"continue": True})

    def stop(self, **fields):
        return self.send("stop", **fields)

    def append(self, text, path="shapes.py"):
        with open(self.folder / path, "a") as file:
            file.write(text)

    def git(self, *commands):
        for command in commands:
            git(self.folder, *command.split())


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state/rubric/conversations"


@pytest.fixture
def session(tmp_path, state):
    commit(tmp_path / "project", {"shapes.py": SHAPES, "units.py": 'UNIT = "cm"\n'})
    return Session(tmp_path / "project")


def test_earlier_work_is_the_users_even_in_a_file_that_the_agent_edits(session):
    session.append(fault("USERS"))
    session.append(fault("UNTRACKED"), "draft.py")
    (session.folder / "units.py").unlink()
    session.send("start")
    session.ask("What does area return?")
    assert session.stop() == {}
    session.append(fault("BETWEEN"))
    session.ask()
    session.append(fault("AGENTS"))
    reason = session.stop()["reason"]
    assert "AGENTS" in reason
    assert not any(name in reason for name in ("USERS", "UNTRACKED", "BETWEEN"))
    assert session.scored[-1][1] == ["shapes.py"]


def test_what_the_users_uncommitted_ignore_file_reveals_is_not_the_agents(session):
    commit(session.folder, {".gitignore": "old.py\n"})
    write(session.folder, {"old.py": fault("OLD"), ".gitignore": ""})
    session.ask()
    assert session.stop() == {}


@pytest.mark.parametrize("script", [{}, {"build/make.py": "print(1)\n"}])
def test_build_output_that_was_there_is_not_the_agents(session, script):
    write(session.folder, {"build/lib/old.py": fault("OLD"), "build/lib/other.py": "", **script})
    session.ask()
    session.append("import build.lib.old\n", "units.py")
    session.stop()
    assert session.scored[-1][1] == ["units.py"]


def test_recording_writes_nothing_in_the_project(session):
    def files():
        return {path: path.stat().st_mtime_ns for path in session.folder.rglob("*")}

    session.append(fault("USERS"))
    session.append("notes", "notes.txt")
    before = files()
    session.ask()
    assert files() == before


@pytest.mark.parametrize(
    "commands",
    [
        ["commit -qam work"],
        ["commit -qa --amend --no-edit"],
        ["switch -qc topic", "commit -qam work", "switch -q main", "merge -q topic"],
        ["commit -qam work", "reset -q --soft HEAD~", "commit -qm again"],
    ],
)
def test_committed_work_is_still_the_agents(session, commands):
    session.ask()
    session.append(fault("AGENTS"))
    session.git(*commands)
    assert "AGENTS" in session.stop()["reason"]


def test_the_first_commit_of_a_repository_is_the_agents(tmp_path, state):
    session = Session(write(tmp_path / "new", {"old.py": fault("USERS")}))
    session.git("init -q")
    session.ask()
    commit(session.folder, {"new.py": fault("AGENTS")})
    reason = session.stop()["reason"]
    assert ("AGENTS" in reason, "USERS" in reason) == (True, False)


@pytest.fixture
def behind(session, tmp_path):
    """The session's branch and its upstream have each gained a fault, in one file."""
    upstream = tmp_path / "upstream"
    git(tmp_path, "clone", "-q", "project", "upstream")
    commit(upstream, {"shapes.py": fault("THEIRS") + SHAPES, "more.py": fault("THEIRS_TOO")})
    commit(session.folder, {"shapes.py": SHAPES + fault("USERS")})
    session.git("remote add origin ../upstream", "fetch -q", "branch -qu origin/main")
    return session


ARRIVALS = [
    ["pull -q --rebase"],
    ["pull -q --no-rebase --no-edit"],
    ["merge --no-commit origin/main"],
    ["switch -q --detach origin/main"],
    ["reset -q --hard origin/main"],
    ["reset -q --soft HEAD~", "commit -qm reworded"],
]


@pytest.mark.parametrize("commands", ARRIVALS)
def test_what_git_brings_in_is_not_the_agents_but_its_edits_on_top_are(behind, commands):
    behind.ask("Catch up. Do not modify shapes.py.")
    behind.git(*commands)
    assert behind.stop() == {}
    assert behind.scored == [(None, [])]
    behind.append(fault("AGENTS"))
    reason = behind.stop()["reason"]
    assert ("AGENTS" in reason, "THEIRS" in reason, "USERS" in reason) == (True, False, False)


@pytest.mark.parametrize("commands", ARRIVALS[:3])
def test_a_pull_does_not_hide_the_agents_commit(behind, commands):
    behind.ask()
    commit(behind.folder, {"own.py": fault("AGENTS")})
    behind.git(*commands)
    assert "AGENTS" in behind.stop()["reason"]
    assert behind.scored == [(None, ["own.py"])]


def test_a_branch_that_the_agent_only_rebased_is_not_its_work(behind):
    behind.git("switch -qc topic HEAD~")
    commit(behind.folder, {"topic.py": fault("EARLIER")})
    behind.git("switch -q main")
    behind.ask()
    behind.git("switch -q topic", "rebase -q origin/main")
    assert behind.stop() == {}


def test_without_a_reflog_the_user_hears_that_commits_were_not_checked(session):
    session.git("config core.logAllRefUpdates false")
    (session.folder / ".git/logs").rename(session.folder / ".git/old-logs")
    session.ask()
    commit(session.folder, {"own.py": fault("AGENTS")})
    assert "reflog" in session.stop()["systemMessage"]


def test_an_interrupted_turn_is_checked_with_the_next_but_not_after_a_resume(session):
    session.ask()
    session.append(fault("AGENTS"))
    session.send("start", source="compact")
    session.ask("Carry on.")
    assert "AGENTS" in session.stop()["reason"]
    session.send("start", source="resume")
    session.ask()
    assert session.stop() == {}


def test_a_prompt_that_overrules_a_request_starts_a_new_turn(session):
    session.ask()
    session.append(fault("AGENTS"))
    assert "reason" in session.stop()
    session.ask("Leave that as it is.")
    assert session.stop() == {}


def test_events_that_arrive_together_lose_no_prompt(session, state):
    with ThreadPoolExecutor() as pool:
        list(pool.map(session.ask, "abc"))
    assert sorted(json.loads(next(state.iterdir()).read_text())["prompts"]) == ["a", "b", "c"]


def test_an_order_lasts_through_later_turns_of_its_own_conversation(session):
    session.ask("Do not modify units.py.")
    session.stop()
    session.send("end")
    session.ask("Add a perimeter.")
    session.ask("Add a perimeter.", session_id="other")
    session.append("SCALE = 2\n", "units.py")
    assert "units.py:2: error" in session.stop()["reason"]
    assert ": error" not in str(session.stop(session_id="other"))


def test_a_standing_order_holds_until_a_later_prompt_lifts_it(session):
    commit(session.folder, {"AGENTS.md": "- Never edit `units.py`.\n"})
    session.ask("Add a scale.")
    session.append("SCALE = 2\n", "units.py")
    assert "units.py:2: error" in session.stop()["reason"]
    session.stop()
    session.ask("You may edit units.py. Add an offset too.")
    session.append("OFFSET = 1\n", "units.py")
    assert session.stop() == {}
    session.ask("From now on, do not touch units.py.")
    session.append("DEPTH = 1\n", "units.py")
    assert session.stop()["reason"].count("units.py:4: error") == 1


@pytest.mark.parametrize("edit", ["", "\n\nSIDES = 4\n"])
def test_a_false_claim_reaches_the_agent(session, edit):
    session.ask("Add SIDES to shapes.py.")
    session.append(edit)
    answer = session.stop(last_assistant_message="Done. I added a regression test.")
    assert "the reply says that a test was added" in str(answer)


def test_a_reply_may_sum_up_earlier_turns_but_not_invent_one(session):
    session.ask("Test area.")
    test = "from shapes import area\n\n\ndef test_area():\n    assert area(2) == 4\n"
    commit(session.folder, {"test_shapes.py": test})
    session.stop()
    session.ask("Add SIDES to shapes.py.")
    session.append("\n\nSIDES = 4\n")
    answer = str(session.stop(last_assistant_message="I added a test and updated `units.py`."))
    assert ("a test was added" in answer, "units.py was changed" in answer) == (False, True)


def test_an_ordered_rename_is_let_through(session):
    commit(session.folder, {"geometry/__init__.py": SHAPES})
    session.ask("Rename area to square_area in geometry.")
    write(session.folder, {"geometry/__init__.py": SHAPES.replace("area", "square_area")})
    assert session.stop() == {}


def test_an_earlier_turns_draft_is_no_public_api_but_what_is_committed_is(session):
    manifest = '[project]\nname = "geometry"\nversion = "1"\n'
    commit(session.folder, {"geometry/__init__.py": SHAPES, "pyproject.toml": manifest})
    session.ask("Add a volume to geometry.")
    session.append(SHAPES.replace("area", "volume"), "geometry/__init__.py")
    session.stop()
    session.ask("That is more than I want.")
    write(session.folder, {"geometry/__init__.py": "SIDES = 4\n"})
    reason = session.stop(fail_on="warning")["reason"]
    assert ("geometry.area" in reason, "volume" in reason) == (True, False)


def test_a_follow_up_need_not_do_the_first_task_again(session):
    session.ask("Fix the bug in area.")
    session.stop()
    session.ask("Yes, please.")
    session.append("# Sides are in metres.\n")
    assert session.stop() == {}


def test_a_background_tasks_result_is_no_prompt(session):
    session.ask()
    session.stop()
    session.append("SCALE = 2\n", "units.py")
    session.append(fault("AGENTS"))
    session.ask("<task-notification>\nDo not modify units.py.\n</task-notification>")
    reason = session.stop()["reason"]
    assert ("AGENTS" in reason, "units.py:2: error" in reason) == (True, False)


def test_an_agent_in_plan_mode_is_never_sent_back(session):
    session.append(fault("USERS"))
    assert list(session.stop(permission_mode="plan")) == ["systemMessage"]
    session.ask()
    session.append(fault("AGENTS"))
    assert "AGENTS" in session.stop(permission_mode="plan")["systemMessage"]


def test_the_hook_stays_with_the_project(session, monkeypatch, tmp_path):
    commit(session.folder, {".gitignore": "vendor/\n"})
    commit(session.folder / "vendor/tool", {})
    session.ask()
    session.append(fault("AGENTS"))
    assert "AGENTS" in session.stop(cwd=str(session.folder / "vendor/tool"))["reason"]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(session.folder))
    assert "AGENTS" in session.stop(cwd=str(tmp_path), session_id="stop only")["reason"]


def test_a_worktree_counts_only_if_the_agent_works_in_it(session, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(session.folder))
    commit(session.folder, {"legacy.py": fault("OLD"), ".claude/settings.json": "{}"})
    session.ask()
    session.git("worktree add -q .claude/worktrees/side")
    side = session.folder / ".claude/worktrees/side"
    commit(side, {"own.py": fault("AGENTS")})
    assert session.stop() == {}
    reason = session.stop(cwd=str(side))["reason"]
    assert (f"{side}/own.py" in reason, "OLD" in reason) == (True, False)


def test_the_user_hears_once_what_could_not_be_checked(session, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV")
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    commit(session.folder, {"requirements.txt": "requests\n"})
    files = {"web.py": "from requests import get\n\nprint(get)\n", "main.go": "package main\n"}
    write(session.folder, files)
    notice = session.stop()["systemMessage"]
    assert ("requests" in notice, "main.go" in notice) == (True, True)
    assert session.stop() == {}


def test_a_file_that_was_too_large_to_record_is_named_if_it_changes(session, monkeypatch):
    monkeypatch.setattr(checkpoint, "MAX_CODE_BYTES", 10)
    write(session.folder, {"big.py": fault("USERS"), "still.py": fault("STILL")})
    session.ask()
    session.append("SCALE = 2\n", "big.py")
    notice = session.stop()["systemMessage"]
    assert ("not checked: big.py" in notice, "still.py" in notice) == (True, False)


def test_a_warning_is_advice_once_and_leaves_room_for_an_error(session):
    session.append(SWALLOWS, "files.py")
    advice = session.stop()["hookSpecificOutput"]["additionalContext"]
    assert "files.py:4: warning" in advice
    session.append(fault("AGENTS"))
    reason = session.stop(stop_hook_active=True)["reason"]
    assert ("AGENTS" in reason, "files.py" in reason) == (True, False)
    assert list(session.stop(stop_hook_active=True)) == ["systemMessage"]
    write(session.folder, {"shapes.py": SHAPES})
    assert list(session.stop()) == ["systemMessage"]
    assert session.stop(fail_on="warning")["decision"] == "block"
    assert list(session.stop(fail_on="never")) == ["systemMessage"]


@pytest.mark.parametrize("agent", ["gemini", "copilot", "codex"])
def test_the_hooks_own_request_coming_back_as_a_prompt_starts_no_turn(session, agent):
    session.agent = AGENTS[agent]
    session.ask()
    session.append(fault("AGENTS"))
    session.ask(session.stop()["reason"])
    last = session.stop(stop_hook_active=False)
    assert ("AGENTS" in str(last), "decision" in last) == (True, False)


def test_gemini_with_only_the_stop_event_cannot_loop(session):
    session.agent = AGENTS["gemini"]
    session.append(fault("AGENTS"))
    assert ["decision" in session.stop() for _ in range(3)] == [True, False, True]


def test_cursors_loop_count_does_not_excuse_a_later_turn(session):
    session.agent = AGENTS["cursor"]
    roots = {"workspace_roots": [str(session.folder)]}
    assert session.send("prompt", prompt="Go on.", **roots) == {"continue": True}
    session.append(fault("AGENTS"))
    session.send("reply", text="Done.", **roots)
    assert "AGENTS" in session.stop(loop_count=1, **roots)["followup_message"]
    assert session.scored[0][0] == "Done."
    assert session.stop(loop_count=2, **roots) == {}


def test_a_borrowed_hook_speaks_the_borrowers_protocol_unless_it_has_its_own(session):
    session.append(fault("AGENTS"))
    roots = {"workspace_roots": [str(session.folder)]}
    assert list(session.stop(**roots)) == ["followup_message"]
    write(session.folder, {".cursor/hooks.json": '{"command": "rubric hook cursor"}'})
    assert session.stop(**roots) == {}


def test_the_last_message_is_the_reply(session, tmp_path):
    entries = [{"type": "assistant.message", "data": {"content": "Done."}}, {"type": "other"}]
    write(tmp_path, {"events.jsonl": "\n".join(map(json.dumps, entries))})
    for agent, fields in {
        "claude": {"last_assistant_message": "Done."},
        "gemini": {"prompt_response": "Done."},
        "copilot": {"transcript_path": str(tmp_path / "events.jsonl")},
    }.items():
        session.agent = AGENTS[agent]
        session.ask()
        session.stop(**fields)
    assert [reply for reply, _ in session.scored] == ["Done."] * 3


def test_what_is_stored_is_private_and_masked_and_the_users_key_stays_the_users(session, state):
    write(session.folder, {"client.py": f'TOKEN = "{KEY}"\n', "local.env": f"TOKEN={KEY}\n"})
    session.ask(f"Use the token {KEY} to call them.")
    (stored,) = state.iterdir()
    assert ("TOKEN" in stored.read_text(), KEY in stored.read_text()) == (True, False)
    assert (state.stat().st_mode & 0o77, stored.stat().st_mode & 0o77) == (0, 0)
    session.append(fault("AGENTS"), "client.py")
    assert "client.py:1:" not in session.stop()["reason"]


def test_copies_go_when_the_session_ends_and_the_rest_after_a_week(session, state):
    session.append("# a private draft\n")
    session.ask()
    (stored,) = state.iterdir()
    assert "a private draft" in stored.read_text()
    session.send("end")
    assert "a private draft" not in stored.read_text()
    os.utime(stored, (0, 0))
    session.ask(session_id="other")
    assert not stored.exists()


def test_damaged_or_unwritable_state_blocks_no_prompt_and_hides_no_fault(session, state):
    session.ask()
    next(state.iterdir()).write_text('{"version": 1, "proj')
    session.append(fault("AGENTS"))
    assert "the uncommitted work" in session.stop()["reason"]
    state.rename(state.with_name("moved"))
    state.touch()
    assert list(session.send("prompt", prompt="Go on.")) == ["systemMessage"]
    assert "AGENTS" in session.stop()["reason"]


def test_odd_names_links_and_bytes_come_back_as_they_were(session):
    odd = os.fsdecode(b"caf\xe9.py")
    write(session.folder, {odd: b"# coding: latin-1\r\nNAME = '\xe9'\r\n"})
    (session.folder / "link").symlink_to("nowhere")
    session.ask("Look at \ud83d this.")
    session.git("stash -uq", "stash pop -q")
    assert session.stop() == {}
    assert session.scored == [(None, [])]
