"""Runs a tool in a child process, on a question in JSON, and keeps its answer by content.

A child can be stopped at the deadline, shares no state between threads or trees, and can crash
without taking the caller with it. It is always rubric's own interpreter.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from rubric.host.cache import Cache, discard, key_of
from rubric.host.interrupts import interrupts_held
from rubric.host.stamps import stamp
from rubric.model.context import Context

Json = dict[str, Any]
_MOST_SECONDS = 600


class ToolError(Exception):
    """The tool gave no answer. The message says why."""


class ToolTimeoutError(ToolError):
    """Asking again would take as long."""


class Child:
    """Starts at once. The script for a tool is `run_<tool>.py`, beside this file."""

    def __init__(
        self, context: Context, tool: str, question: Json, setting: Json, like: Json | None = None
    ) -> None:
        """Runs that have the same `setting` share a folder for the tool's own cache.

        A new folder starts with the files of the setting that it is `like`.
        """
        self._context = context
        self._tool = tool
        self._script = Path(__file__).with_name(f"run_{tool}.py")
        spec = importlib.util.find_spec(tool)
        assert spec
        assert spec.origin
        self._package = Path(spec.origin)
        self._question = question | setting
        # Not a whole stamp, which changes whenever uv links the same file into another environment.
        installed = self._package.stat().st_mtime_ns
        versions = sys.version, spec.origin, installed, self._script.read_text("utf-8")
        self._key = key_of(versions, self._question)
        self._cache = Cache(context.cache) if context.cache else None
        self._known = self._recalled()
        self._folder = None
        if self._known is None:
            if self._cache and setting:
                self._folder = self._cache.folder(key_of(versions, setting), key_of(versions, like))
            self._process = self._start(self._folder)

    @cached_property
    def answer(self) -> Json | ToolError:
        """Wait for the answer."""
        if self._known is not None:
            return self._known
        answer = self._finish(self._process)
        if isinstance(answer, ToolError) and self._folder:
            discard(self._folder)
            answer = self._finish(self._start(None))
        if self._cache and not isinstance(answer, ToolError):
            self._cache.put(self._key, answer)
        return answer

    def _recalled(self) -> Json | None:
        """An answer lists the files and folders on disk that it rests on."""
        answer: Json | None = self._cache.get(self._key) if self._cache else None
        fresh = answer and all(stamp(path) == tuple(then) for path, *then in answer["read"])
        return answer if fresh else None

    def _start(self, folder: Path | None) -> "subprocess.Popen[bytes]":
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MYPY")}
        # A file, since writing to a pipe would wait for the child to start reading.
        with tempfile.TemporaryFile() as question, interrupts_held():
            question.write(json.dumps(self._question | {"cache": folder and str(folder)}).encode())
            question.seek(0)
            process = subprocess.Popen(
                [sys.executable, "-I", self._script, self._package.parent.parent],
                stdin=question,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=self._script.parent,
                env=environment,
            )
            self._context.cleanup.enter_context(process)
            self._context.cleanup.callback(process.kill)
        return process

    def _finish(self, process: "subprocess.Popen[bytes]") -> Json | ToolError:
        remaining = self._context.deadline.remaining
        try:
            output, errors = process.communicate(
                timeout=_MOST_SECONDS if remaining is None else remaining
            )
        except subprocess.TimeoutExpired:
            process.kill()
            self._context.deadline.check()
            self._folder = None
            return ToolTimeoutError(f"{self._tool} gave no answer in {_MOST_SECONDS} s")
        if process.returncode == 0:
            with suppress(ValueError):
                answer: Json = json.loads(output.splitlines()[-1] if output else b"")
                return answer
        said = (output + errors).decode(errors="replace").strip().splitlines()
        reason = said[-1][:200] if said else f"exit status {process.returncode}"
        return ToolError(f"{self._tool} failed: {reason}")
