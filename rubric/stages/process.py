"""Runs a job to its end or its time limit, and leaves no process behind."""

import os
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rubric.model.errors import RubricError
from rubric.stages.sandbox import Job, Sandbox

MARK = "RUBRIC_SCRATCH"
"""The variable that names a job's scratch folder, by which its processes are known."""
KEPT_OUTPUT_BYTES = 1 << 20
_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one run may take. Memory is counted for each process, and size for each file."""

    seconds: float = 600
    memory_mb: int = 4096
    file_mb: int = 512

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not isinstance(value, int | float) or not value > 0:
                raise RubricError(f"the limit `{name}` must be a number above 0, not {value!r}")

    def shell(self, command: str) -> tuple[str, ...]:
        """Return the arguments that run a shell command under the limits on size."""
        # The data limit, since Node and Java reserve far more address space than they use.
        # Setting one fails only where a lower limit is in force already.
        limits = f"-d {int(self.memory_mb * 1024)}", f"-f {int(self.file_mb * 2048)}", "-c 0"
        preamble = "".join(f"ulimit {limit} 2>/dev/null; " for limit in limits)
        return "/bin/sh", "-c", f'{preamble}exec /bin/sh -c "$0"', command


@dataclass(frozen=True)
class Completed:
    status: int | None
    """The exit status, or None if the time ran out."""
    output: str
    """The end of standard output and standard error, together."""
    folder: Path
    """The copy, as the command left it. Whatever is in it may be a link to anywhere."""


def run_job(job: Job, sandbox: Sandbox, seconds: float) -> Completed:
    output = bytearray()
    end = time.monotonic() + seconds
    with (
        subprocess.Popen(
            sandbox.wrap(job),
            cwd=job.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
        selectors.DefaultSelector() as pipe,
    ):
        assert process.stdout
        pipe.register(process.stdout, selectors.EVENT_READ)
        try:
            while (status := process.poll()) is None and time.monotonic() < end:
                _read(pipe, output, _POLL_SECONDS if pipe.get_map() else _POLL_SECONDS / 10)
        finally:
            _end(process, job)
        _read(pipe, output, 0)
    return Completed(status, output.decode(errors="replace"), job.folder)


def _read(pipe: selectors.BaseSelector, output: bytearray, wait: float) -> None:
    for key, _ in pipe.select(wait):
        if chunk := os.read(key.fd, KEPT_OUTPUT_BYTES):
            output += chunk
            del output[:-KEPT_OUTPUT_BYTES]
        else:
            pipe.unregister(key.fd)


def _end(process: "subprocess.Popen[bytes]", job: Job) -> None:
    # A container's client needs the first signal, to pass it on.
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_GRACE_SECONDS)
    end = time.monotonic() + _GRACE_SECONDS
    while (strays := _processes_of(job)) and time.monotonic() < end:
        for pid in strays:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(_POLL_SECONDS / 10)


def _processes_of(job: Job) -> list[int]:
    """Find the job's processes, even those that left its group. Only Linux can tell."""
    mark = os.fsencode(f"{MARK}={job.writable}")
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if mark in (entry / "environ").read_bytes().split(b"\0"):
                found.append(int(entry.name))
    return found
