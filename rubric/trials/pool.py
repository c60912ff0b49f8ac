"""Spreads jobs over this machine's cores or a Dask cluster, and outlives a worker that dies."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol, TypeVar

from rubric.host.collector import collect_between_patches
from rubric.host.extras import needing_extra
from rubric.model.errors import RubricError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
# A worker whose parent was killed leaves after this long.
_IDLE_SECONDS = 5


class Pool(Protocol):
    def open(self) -> AbstractContextManager[tuple[Executor, int]]:
        """Give an executor and its number of workers. It is opened again if it breaks."""


@dataclass(frozen=True)
class LocalPool:
    workers: int | None = None
    """One for each core, by default."""

    @contextmanager
    def open(self) -> Iterator[tuple[Executor, int]]:
        import loky

        workers = self.workers or loky.cpu_count()
        # Without the variable, a worker would import from the current folder.
        pool = loky.ProcessPoolExecutor(
            workers,
            timeout=_IDLE_SECONDS,
            initializer=collect_between_patches,
            env={"PYTHONSAFEPATH": "1"},
        )
        try:
            yield pool, workers
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


@dataclass(frozen=True)
class DaskPool:
    address: str

    @contextmanager
    def open(self) -> Iterator[tuple[Executor, int]]:
        with needing_extra("dask"):
            from distributed import Client
        try:
            client = Client(self.address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RubricError(
                f"cannot reach a Dask scheduler at {self.address}: {error}"
            ) from error
        with client:
            yield client.get_executor(pure=False), max(1, sum(client.nthreads().values()))


def as_finished(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], pool: Pool
) -> Iterator[tuple[_Job, _Result | None]]:
    """Yield each job with its result, or with None if it kills whichever worker runs it."""
    waiting = deque(jobs)
    suspects: deque[_Job] = deque()
    while waiting or suspects:
        # A dead worker fails every job in a local pool. Run alone, the culprit shows itself.
        alone = bool(suspects)
        with pool.open() as (executor, workers):
            queue, width = (suspects, 1) if alone else (waiting, 2 * workers)
            for job, result in _until_a_death(executor, work, queue, width):
                if result is None and not alone:
                    suspects.append(job)
                else:
                    yield job, result


def _until_a_death(
    executor: Executor, work: Callable[[_Job], _Result], queue: deque[_Job], width: int
) -> Iterator[tuple[_Job, _Result | None]]:
    running: dict[Future[_Result], _Job] = {}
    while True:
        with suppress(BrokenExecutor):
            while queue and len(running) < width:
                future = executor.submit(work, queue[0])
                running[future] = queue.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            if future.cancelled():
                raise RubricError("the workers dropped the run; run it again to resume")
            error = future.exception()
            if error and not _is_death(error):
                raise RubricError(f"a worker failed with {type(error).__name__}: {error}")
            width = 0 if error else width
            yield running.pop(future), None if error else future.result()


def _is_death(error: BaseException) -> bool:
    # By name, since Dask is optional.
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
