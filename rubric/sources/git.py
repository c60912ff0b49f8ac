"""Runs git so that it only reads, and starts nothing that a repository's settings name."""

import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Self

from rubric.model.errors import RubricError
from rubric.model.limits import MAX_FILES, MAX_PATH_LENGTH

_SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.safecrlf": "false",
    "log.showSignature": "false",
    # A partial clone would fetch what it lacks.
    "protocol.allow": "never",
}
_SAFE_VARIABLES = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
}
# git sets these for a hook. They describe the current folder's repository and no other.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_CHUNK_BYTES = 1 << 20


class MissingObjectError(RubricError):
    """The repository names an object that it does not hold."""


class Repository:
    """A git repository. Close it, or use it in a `with`, once its files have been read.

    It can stand for its folder in a `Revision` or the like, and is then not opened again.
    """

    def __init__(self, location: str | os.PathLike[str]) -> None:
        self._folder = Path(location).resolve()
        if not self._folder.is_dir():
            raise RubricError(f"{os.fspath(location)} is not a folder")
        self._program = _git_program()
        self._settings = dict(_SAFE_SETTINGS)
        self._variables = os.environ | _SAFE_VARIABLES
        self._readers: dict[tuple[str, int], subprocess.Popen[bytes]] = {}
        self._listings: dict[tuple[str, ...], subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()
        if self._folder != Path.cwd():
            for name in _HOOK_VARIABLES:
                self._variables.pop(name, None)

        answer = self._run("rev-parse", "--absolute-git-dir", "--show-toplevel")
        git_dir, _, top = os.fsdecode(answer.stdout).removesuffix("\n").partition("\n")
        if not git_dir:
            cause = _complaint(answer)
            plain = "not a git repository" in cause
            raise RubricError(f"{self._folder} is not in a git repository" if plain else cause)
        self.git_dir = Path(git_dir)
        self.work_tree = Path(top) if top else None
        """The top folder, or None in a bare repository."""
        self._folder = self.work_tree or self._folder
        self.filters = self._disable_filters()
        """The filters that are set up for it. None of them is run."""

    def __fspath__(self) -> str:
        return str(self._folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def close(self) -> None:
        for running in self._readers, self._listings:
            while running:
                with running.popitem()[1] as process:
                    _end(process)

    def output(self, *arguments: str, stdin: bytes = b"") -> str:
        """Return what a git command prints, or raise with its complaint."""
        answer = self._run(*arguments, stdin=stdin)
        if answer.returncode:
            raise RubricError(f"git {arguments[0]} failed: {_complaint(answer)}")
        return os.fsdecode(answer.stdout)

    def listing(self, command: str, *arguments: str) -> list[str]:
        """Return a command's records, and stop it at the limit: a small tree can list billions."""
        started = self._listings.pop((command, *arguments), None)
        with started or self._start(command, "-z", *arguments) as process:
            try:
                return self._records_from(process, command, "-z", *arguments)
            finally:
                _end(process)

    def start_listing(self, command: str, *arguments: str) -> None:
        """Let git work meanwhile on the next `listing` with these arguments."""
        if (command, *arguments) not in self._listings:
            process = self._listings[command, *arguments] = self._start(command, "-z", *arguments)
            _widen_output(process)

    def _records_from(self, process: subprocess.Popen[bytes], *arguments: str) -> list[str]:
        assert process.stdout
        chunks = []
        most = MAX_FILES
        while most >= 0 and (chunk := process.stdout.read(_CHUNK_BYTES)):
            chunks.append(chunk)
            most -= max(chunk.count(0), len(chunk) // MAX_PATH_LENGTH)
        if most < 0:
            raise RubricError(f"the repository holds more than {MAX_FILES:,} files")
        if process.wait():
            # Run it again, this time for its complaint.
            return self.output(*arguments).split("\0")[:-1]
        return os.fsdecode(b"".join(chunks)).split("\0")[:-1]

    def answer(self, *arguments: str) -> str | None:
        """Return what a git command prints, trimmed, or None if it says no."""
        answer = self._run(*arguments)
        return None if answer.returncode else os.fsdecode(answer.stdout).strip()

    def find(self, ref: str, kind: str = "commit") -> str | None:
        if "\0" in ref:
            return None
        return self.answer("rev-parse", "--verify", "-q", "--end-of-options", f"{ref}^{{{kind}}}")

    def resolve(self, ref: str, kind: str = "commit") -> str:
        if found := self.find(ref, kind):
            return found
        advice = "; the clone is shallow, so try `git fetch --unshallow`" * self.is_shallow
        raise RubricError(f"unknown revision {ref!r} in {self._folder}{advice}")

    def merge_base(self, base: str, head: str) -> str:
        commits = self.resolve(base), self.resolve(head)
        found = self.answer("merge-base", *commits)
        if self.is_shallow and (not found or self._may_miss_a_later_base(found, commits)):
            raise RubricError(
                f"the clone is too shallow to find the merge base of {base} and {head}; "
                "run `git fetch --unshallow`"
            )
        if not found:
            raise RubricError(f"{base} and {head} have no common history")
        return found

    @property
    def merge_heads(self) -> list[str]:
        """The commits that an unfinished merge brings in."""
        listing = self.git_dir / "MERGE_HEAD"
        return listing.read_text("ascii").split() if listing.exists() else []

    @cached_property
    def common_dir(self) -> Path:
        """The git folder that all of the repository's worktrees share."""
        found = self.output("rev-parse", "--git-common-dir").removesuffix("\n")
        return (self._folder / found).resolve()

    @cached_property
    def is_shallow(self) -> bool:
        return self.answer("rev-parse", "--is-shallow-repository") == "true"

    def _may_miss_a_later_base(self, found: str, commits: tuple[str, str]) -> bool:
        # In a shallow clone the commits at the cut look like roots.
        cut = self.output("rev-list", "--max-parents=0", *commits, "--not", found)
        return found not in commits and bool(cut)

    def _disable_filters(self) -> set[str]:
        """Return the names of the filters. Raises if git does not take settings from rubric."""
        # No repository can know this name, and so pass for having received it.
        probe = f"rubric.probe{os.urandom(8).hex()}"
        self._settings[probe] = "true"
        listing = self.answer("config", "-z", "--name-only", "--get-regexp", rf"^filter\.|^{probe}")
        keys = (listing or "").split("\0")
        if probe not in keys:
            raise RubricError(
                f"{self.answer('--version')} cannot switch off a repository's filters and hooks; "
                "install git 2.31 or later"
            )
        drivers = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        for driver in drivers:
            self._settings |= {f"{driver}.{key}": "" for key in ("clean", "smudge", "process")}
            self._settings[f"{driver}.required"] = "false"
        return {driver.removeprefix("filter.") for driver in drivers}

    def blob_size(self, object_id: str) -> int:
        with self._lock:
            return self._ask("--batch-check", object_id)[1]

    def blob_chunks(self, object_id: str, size: int) -> Iterator[bytes]:
        if size <= _CHUNK_BYTES:
            with self._lock:
                reader, size = self._ask("--batch", object_id)
                assert reader.stdout
                content = reader.stdout.read(size + 1)[:-1]
            yield content
            return
        with self._start("cat-file", "blob", object_id) as process:
            assert process.stdout
            while chunk := process.stdout.read(_CHUNK_BYTES):
                yield chunk

    def _ask(self, mode: str, object_id: str) -> tuple[subprocess.Popen[bytes], int]:
        # A forked process must not talk to its parent's reader.
        if (key := (mode, os.getpid())) not in self._readers:
            self._readers[key] = self._start("cat-file", mode)
        reader = self._readers[key]
        assert reader.stdin
        assert reader.stdout
        reader.stdin.write(f"{object_id}\n".encode())
        reader.stdin.flush()
        size = reader.stdout.readline().rpartition(b" ")[2].strip()
        if not size.isdigit():
            raise MissingObjectError(
                f"git object {object_id} is missing from {self._folder}; "
                "if this is a partial clone, run `git fetch --refetch --no-filter`"
            )
        return reader, int(size)

    def _start(self, *arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        variables = dict(self._variables)
        inherited = int(variables.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(self._settings.items(), inherited):
            variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        variables["GIT_CONFIG_COUNT"] = str(inherited + len(self._settings))
        try:
            return subprocess.Popen(
                [self._program, *arguments],
                cwd=self._folder,
                env=variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            raise RubricError(f"cannot run git in {self._folder}: {error.strerror}") from error

    def _run(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        with self._start(*arguments, stderr=subprocess.PIPE) as process:
            try:
                stdout, stderr = process.communicate(stdin)
            finally:
                _end(process)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


def _git_program() -> str:
    # An empty or relative entry of PATH would find a `git` in the tree. On Windows, so would
    # any search for a bare name, which starts in the current folder.
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which(os.path.join(folder, name)):
            return program
    raise RubricError("git is not installed, or not on PATH")


def _widen_output(process: subprocess.Popen[bytes]) -> None:
    """Nobody reads it yet, and a pipe of the usual size holds only some hundreds of records."""
    if sys.platform == "linux" and process.stdout:
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, _CHUNK_BYTES)


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()


def _complaint(answer: subprocess.CompletedProcess[bytes]) -> str:
    return os.fsdecode(answer.stderr).strip().removeprefix("fatal: ")
