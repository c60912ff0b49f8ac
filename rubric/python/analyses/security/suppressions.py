"""Comments that tell a security scanner to look away, and the weaknesses under them."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from rubric.model.context import Side, memoized
from rubric.python.analyses.security.credentials import credentials_in
from rubric.python.analyses.security.flows import flows
from rubric.python.analyses.security.logged_secrets import secrets_in_logs
from rubric.python.analyses.security.patterns import matches
from rubric.python.analyses.security.tls import unchecked_connections
from rubric.python.analyses.security.weakness import Weakness
from rubric.python.semantic.flow.reaching import reaching
from rubric.python.semantic.project import Located, changed_modules
from rubric.python.syntax.comments import comments_matching
from rubric.python.syntax.nodes import walk
from rubric.python.syntax.source import Source

_SUPPRESSION = re.compile(
    r"\b(?:nosec|nosemgrep|NOSONAR|noqa:[\w, ]{0,60}\bS\d{3}|pragma: allowlist secret"
    r"|gitleaks:allow)\b"
)


class Suppressed(NamedTuple):
    weakness: Weakness
    comment: str
    line: int


def suppressed_weaknesses(side: Side) -> Iterator[Suppressed]:
    if not any(_comments(module.source) for module in changed_modules(side)):
        return
    seen = set()
    for weakness, places in _weaknesses(side):
        for module, node in places:
            comments = _comments(module.source)
            for line in _lines_of(module.source, node) if comments else ():
                if line in comments and (module, line) not in seen:
                    seen.add((module, line))
                    yield Suppressed(weakness, comments[line], line)


def _weaknesses(side: Side) -> Iterator[tuple[Weakness, list[Located]]]:
    """Yield each weakness, with the places at which a scanner might report it."""
    for weakness, (sink, taint, links), _ in flows(side):
        places = [Located(link.module, link.node) for link in links]
        for home, helper in taint.through:
            places += [Located(home, x) for x in walk(helper) if isinstance(x, ast.Return)]
        # Scanners report SQL where its text is built.
        for module, node in [*places, Located(sink.module, sink.value)]:
            for name in (x for x in walk(node) if isinstance(x, ast.Name)):
                places += [Located(module, x.node) for x in reaching(module, name)]
        yield weakness, places
    for weakness in (
        *unchecked_connections(side),
        *secrets_in_logs(side),
        *(match.weakness for match in matches(side)),
        *(credential.weakness for credential in credentials_in(side)),
    ):
        yield weakness, [Located(weakness.module, weakness.node)]


def _lines_of(source: Source, node: ast.AST) -> range:
    """Return the lines of the statement around a node, without any block that it opens."""
    statement = next((x for x in (node, *source.ancestors(node)) if isinstance(x, ast.stmt)), None)
    if statement is None or isinstance(node, ast.arg | ast.alias):
        return range(0)
    body = getattr(statement, "body", None)
    last = max(statement.lineno, body[0].lineno - 1) if body else statement.end_lineno
    return range(statement.lineno, (last or statement.lineno) + 1)


@memoized
def _comments(source: Source) -> dict[int, str]:
    comments = comments_matching(source, _SUPPRESSION)
    found = ((x.line, _SUPPRESSION.search(x.text)) for x in comments)
    return {line: f"# {comment[0]}" for line, comment in found if comment}
