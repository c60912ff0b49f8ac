"""The compiler as a child process that answers JSON-RPC."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from typing import Any

import msgspec

from rubric.host.typescript import Installation, installed
from rubric.model.context import Context, memoized
from rubric.model.deadline import Deadline
from rubric.model.errors import CannotCheckError

MOST_SECONDS = 120
"""For one request."""
_MISSING = (
    "TypeScript and JavaScript need the compiler: run `rubric install typescript`, "
    'or set languages = ["python"] in [tool.rubric]'
)


class Compiler:
    """After it crashes or hangs, every request raises `CannotCheckError`."""

    def __init__(self, installation: Installation, deadline: Deadline) -> None:
        self.installation = installation
        self._deadline = deadline
        self._requests = 0
        self._due: float | None = None
        self._failure = "crashed"
        self._closed = threading.Event()
        try:
            # Never --runExternalCode, with which a project's settings can start programs.
            self._process = subprocess.Popen(
                [installation.program, "--api", "--async"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=installation.modules,
                # Collecting garbage less often saves a fifth of its time.
                env={**os.environ, "GOGC": "400"},
            )
        except OSError as error:
            reason = f"{error.strerror}; run `rubric install typescript`"
            raise CannotCheckError(f"the TypeScript compiler does not start: {reason}") from error
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, method: str, **params: object) -> Any:
        """The npm package lists the methods, in dist/api/proto.generated.d.ts."""
        self._requests += 1
        request = {"jsonrpc": "2.0", "id": self._requests, "method": method, "params": params}
        self._due = time.monotonic() + MOST_SECONDS
        try:
            reply = self._exchange(msgspec.json.encode(request))
        except (OSError, ValueError) as error:
            self._process.kill()
            self._deadline.check()
            raise CannotCheckError(f"the TypeScript compiler {self._failure}") from error
        finally:
            self._due = None
        if "error" in reply:
            why = str(reply["error"].get("message")).partition("\n")[0]
            raise CannotCheckError(f"the TypeScript compiler failed in {method}: {why}")
        return reply.get("result")

    def close(self) -> None:
        self._closed.set()
        self._process.kill()
        with suppress(OSError), self._process:
            pass

    def _exchange(self, body: bytes) -> dict[str, Any]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        requests.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        requests.flush()
        length = int(replies.readline().partition(b":")[2])
        replies.readline()
        reply: dict[str, Any] = msgspec.json.decode(replies.read(length))
        return reply

    def _watch(self) -> None:
        while not self._closed.wait(0.1):
            if (due := self._due) and (time.monotonic() > due or self._deadline.remaining == 0):
                self._failure = f"gave no answer in {MOST_SECONDS} s"
                self._process.kill()


@memoized
def compiler_of(context: Context) -> Compiler:
    if not (installation := installed()):
        raise CannotCheckError(_MISSING)
    compiler = Compiler(installation, context.deadline)
    context.cleanup.callback(compiler.close)
    return compiler
