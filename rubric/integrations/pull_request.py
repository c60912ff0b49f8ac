"""A pull request, as GitHub's API and its workflow events describe it."""

from dataclasses import dataclass
from typing import Any

from rubric.model.errors import RubricError
from rubric.model.task import Task


@dataclass(frozen=True)
class PullRequest:
    number: int
    title: str
    body: str
    base: str
    head: str
    """`base` and `head` are commit ids."""
    url: str
    labels: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, data: Any) -> "PullRequest":
        try:
            return cls(
                number=int(data["number"]),
                title=data.get("title") or "",
                body=data.get("body") or "",
                base=data["base"]["sha"],
                head=data["head"]["sha"],
                url=data.get("html_url") or "",
                labels=tuple(label["name"] for label in data.get("labels") or ()),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise RubricError(f"GitHub's description of the pull request lacks {error}") from error

    @property
    def task(self) -> Task:
        return Task(f"{self.title}\n\n{self.body}", by_author=True)

    @property
    def link_base(self) -> str:
        return f"{self.url.rpartition('/pull/')[0]}/blob/{self.head}/" if self.url else ""
