"""Scores a file of predictions, in parallel, into a file that a later run resumes."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rubric.engine.checking import Progress
from rubric.engine.pipeline import Location, score
from rubric.engine.scoring import SCORING_VERSION
from rubric.environments.manifests.reading import is_manifest
from rubric.model.change import Patch, Revision
from rubric.model.errors import PatchError, RubricError, TimeLimitError
from rubric.model.report import Report
from rubric.model.task import Task
from rubric.model.version import VERSION
from rubric.secrets.masking import mask
from rubric.sources.inputs import Loaded, load
from rubric.sources.patches import paths_in
from rubric.trials.journal import Journal, open_journal
from rubric.trials.options import PATCH_TIMEOUT, worker_options
from rubric.trials.pool import LocalPool, Pool, as_finished
from rubric.trials.predictions import Prediction, read_predictions
from rubric.trials.records import BatchResult, TrialStatus, digest, load_record, setup_of


def score_batch(
    predictions: Location,
    output: Location,
    *,
    instances: Location | None = None,
    repos: Location | None = None,
    pool: Pool | None = None,
    progress: Progress = lambda done, total: None,
    on_replaced: Callable[[int], object] = lambda count: None,
    python: Location | None = None,
    profile: str | None = None,
    timeout: float = PATCH_TIMEOUT,
    cache: bool = True,
) -> list[BatchResult]:
    """Append a line to `output` for each prediction that has none, and return one for each.

    A `bad_row` is tried again, since its clone or its instance may be there by now. Lines made
    with other options, or from a patch that has since been replaced, move to `output.replaced`,
    and `on_replaced` is told how many.
    `timeout` is for each patch. The other options are those of `score()`.
    """
    paths = (None if each is None else Path(each) for each in (instances, repos))
    rows = read_predictions(Path(predictions), *paths)
    options = worker_options(python, profile, timeout=timeout, cache=cache)
    setup = setup_of(python=options["python"], profile=options["profile"], timeout=float(timeout))
    trees = {
        x: _tree_version(x) for x in {row.folder for row in rows if row.folder and not row.commit}
    }
    setups = {row.key: setup | trees.get("" if row.commit else row.folder, {}) for row in rows}
    with open_journal(Path(output)) as journal:
        earlier = list(_results_in(journal))
        results, lines = {result.key: result for result in earlier}, len(earlier)
        if outdated := _outdated(results, rows, setups):
            replaced = Journal(Path(f"{output}.replaced"))
            for key in outdated:
                replaced.append(results.pop(key).to_dict())
            journal.keep_last("key", without=set(outdated))
            lines = len(results)
            on_replaced(len(outdated))
        settled = {key for key, result in results.items() if result.status != "bad_row"}
        # Patches on one base go together, so that a worker reads and parses it once.
        pending = sorted((row for row in rows if row.key not in settled), key=_base_of)
        progress(len(rows) - len(pending), len(rows))
        work = partial(_score_row, options, os.urandom(8))
        finished = as_finished(work, pending, pool or LocalPool())
        for done, (row, result) in enumerate(finished, len(rows) - len(pending) + 1):
            latest = result or _result(row, "crashed", error="its worker process died")
            latest = replace(latest, setup=setups[row.key])
            if latest != results.get(row.key):
                journal.append(latest.to_dict())
                results[row.key] = latest
                lines += 1
            progress(done, len(rows))
        if lines > len(results):
            journal.keep_last("key")
    return [results[row.key] for row in rows]


def _results_in(journal: Journal) -> Iterator[BatchResult]:
    for where, data in journal.records():
        record = load_record(data, where)
        if not isinstance(record, BatchResult):
            raise RubricError(f"{where} is a trial; write the batch to a file of its own")
        yield record


def _tree_version(folder: str) -> dict[str, str]:
    """Only code and settings count, since the output may lie in the folder too."""
    with ExitStack() as cleanup, suppress(RubricError):
        tree = load(Path(folder), cleanup).tree
        read = (path for path in tree if tree.is_code(path) or is_manifest(path))
        return setup_of(tree=[(path, tree[path].sha256) for path in read])
    return {}


def _outdated(
    results: Mapping[str, BatchResult], rows: Sequence[Prediction], setups: Mapping[str, object]
) -> list[str]:
    """Return the keys of the results that would pass for this run's, and are not."""
    current = {row.key: row for row in rows}
    names = {(row.instance_id, row.model) for row in rows}

    def is_outdated(result: BatchResult) -> bool:
        if not (row := current.get(result.key)):
            return (result.instance_id, result.model_name_or_path) in names
        made = result.setup, result.task_version, result.rubric_version, result.scoring_version
        wanted = setups[row.key], _task_version(row), VERSION, SCORING_VERSION
        return result.status != "bad_row" and made != wanted

    return [key for key, result in results.items() if is_outdated(result)]


def _base_of(row: Prediction) -> tuple[str, str]:
    return row.folder, row.commit or ""


class _LastBase(threading.local):
    """The tree that this worker scored against last, with whatever has been parsed of it."""

    def __init__(self) -> None:
        self._key: object = None
        self._cleanup = ExitStack()

    def get(self, row: Prediction, run: bytes) -> Loaded | Path:
        # A cluster's workers outlive a run, and a folder may change between two runs.
        if (key := (run, _base_of(row))) != self._key:
            self._key = None
            self._cleanup.close()
            source = Revision(row.folder, row.commit) if row.commit else Path(row.folder)
            self._base = load(source, self._cleanup)
            self._key = key
        unseen = (path for path in paths_in(row.patch) if path not in self._base.tree)
        edits_ignored_file = any(os.path.lexists(f"{row.folder}/{path}") for path in unseen)
        return Path(row.folder) if edits_ignored_file and not row.commit else self._base


_LAST_BASE = _LastBase()


def _score_row(options: dict[str, Any], run: bytes, row: Prediction) -> BatchResult:
    if row.problem:
        return _result(row, "bad_row", error=row.problem)
    if not row.patch.strip():
        return _result(row, "empty", error="the patch is empty")
    try:
        task = Task(row.task, reference=row.reference)
        report = score(_LAST_BASE.get(row, run), Patch(row.patch, fuzzy=True), task=task, **options)
    except PatchError as error:
        return _result(row, "unusable", error=str(error))
    except TimeLimitError as error:
        return _result(row, "crashed", error=str(error))
    except RubricError as error:
        return _result(row, "bad_row", error=str(error))
    except Exception as error:
        return _result(row, "crashed", error=f"{type(error).__name__}: {error}")
    return _result(row, "scored", report=report)


def _task_version(row: Prediction) -> str:
    return "" if row.problem else digest((row.task, row.commit, row.reference))


def _result(
    row: Prediction, status: TrialStatus, *, error: str = "", report: Report | None = None
) -> BatchResult:
    return BatchResult(
        instance_id=row.instance_id,
        model_name_or_path=row.model,
        key=row.key,
        status=status,
        error=mask(error),
        report=report,
        diff=mask(row.patch),
        task_version=_task_version(row),
    )
