"""What a rule is given: one side of the change, or both."""

import functools
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from rubric.model.change import Change, FileChange
from rubric.model.deadline import Deadline, check_deadline
from rubric.model.finding import Unchecked
from rubric.model.settings import Settings
from rubric.model.task import Task
from rubric.model.tree import Tree

Memo = dict[Hashable, Any]


class HasMemo(Protocol):
    @property
    def memo(self) -> Memo: ...


_MISSING: Any = object()
_Holder = TypeVar("_Holder", bound=HasMemo)
_Rest = ParamSpec("_Rest")
_Fact = TypeVar("_Fact")


def memoized(
    compute: Callable[Concatenate[_Holder, _Rest], _Fact],
) -> Callable[Concatenate[_Holder, _Rest], _Fact]:
    """Compute a fact once, and keep it on the first argument so that it dies with the call."""

    @functools.wraps(compute)
    def recall(holder: _Holder, /, *args: _Rest.args, **kwargs: _Rest.kwargs) -> _Fact:
        key = (compute, args, *kwargs.items()) if kwargs else (compute, args)
        fact: _Fact = holder.memo.get(key, _MISSING)
        if fact is _MISSING:
            check_deadline()
            fact = holder.memo[key] = compute(holder, *args, **kwargs)
        return fact

    return recall


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """One call of `score()`. A change rule gets this."""

    change: Change
    """Its `files` leave out what the settings exclude. Its trees are whole."""
    task: Task = field(default_factory=Task)
    """The task as understood, with nothing in it that the patch's author wrote."""
    stated_task: Task = field(default_factory=Task)
    """The task as understood, whoever wrote it. Only scope rules may read it."""
    reference: Change | None = None
    """The task's reference patch, applied to the original."""
    settings: Settings = field(default_factory=Settings)
    is_excluded: Callable[[str], bool] = lambda path: False
    python: Path | None = None
    """The interpreter or environment that the caller named, or that of a project in the tree."""
    answers_for: Callable[[str], bool] = lambda path: True
    """Whether a file's code runs in that environment."""
    api_snapshot: Path | None = None
    cache: Path | None = None
    """The cache folder, which may be missing or read-only. None when caching is off."""
    deadline: Deadline = field(default_factory=Deadline)
    cleanup: ExitStack = field(default_factory=ExitStack)
    """Closed when the call ends, however it ends. Child processes and scratch folders go here."""
    memo: Memo = field(default_factory=dict)

    @functools.cached_property
    def before(self) -> "Side":
        paths = tuple(self.change.by_old_path)
        return Side(self, self.change.before, paths, is_original=True)

    @functools.cached_property
    def after(self) -> "Side":
        paths = tuple(file.path for file in self.change.files if file.status != "deleted")
        return Side(self, self.change.after, paths, is_original=False)


@dataclass(frozen=True, eq=False)
class Side:
    """One tree. A state rule gets this, and must judge both sides alike."""

    context: Context
    tree: Tree
    changed: tuple[str, ...]
    """The paths in this tree that the patch touches."""
    is_original: bool
    unchecked: list[Unchecked] = field(default_factory=list)
    memo: Memo = field(default_factory=dict)

    def change_to(self, path: str) -> FileChange | None:
        """Return what the patch does to the file at this side's path."""
        change = self.context.change
        return (change.by_old_path if self.is_original else change.by_path).get(path)

    def cannot_check(self, path: str | None, reason: str, *, blocking: bool = True) -> None:
        """Put a gap on record. A check is never skipped in silence."""
        self.unchecked.append(Unchecked(path, reason, blocking=blocking))
