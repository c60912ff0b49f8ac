"""Settings that turn off the check of a server's certificate."""

from collections.abc import Iterator

from rubric.model.context import Side
from rubric.model.patterns import regex
from rubric.typescript.analyses.security.focus import examined_sources, is_asked
from rubric.typescript.analyses.security.weakness import Weakness
from rubric.typescript.semantic.values import constant, properties_of
from rubric.typescript.syntax.flow import conditions, returned
from rubric.typescript.syntax.nodes import CALLS, FUNCTIONS, Node

_OFF: dict[str, tuple[object, ...]] = {
    "rejectUnauthorized": (False,),
    "strictSSL": (False,),
    "NODE_TLS_REJECT_UNAUTHORIZED": ("0", 0),
    "checkServerIdentity": (),
}
_ASKS_FOR_IT = regex(
    r"(?i)insecure|verif|self.?signed|unauthori[sz]ed|skip|ignore|allow|trust|strict|unsafe|local"
    r"|disable|(?:ssl|tls).?mode|develop"
)
_LOCAL = regex(r"localhost|127\.0\.0\.1")
_SETTERS = ("PropertyAssignment", "ShorthandPropertyAssignment", "BinaryExpression")


def unchecked_connections(side: Side) -> Iterator[Weakness]:
    for source in (x for x in examined_sources(side) if any(name in x.text for name in _OFF)):
        for node in source.nodes(*_SETTERS, "MethodDeclaration"):
            name = (node.left or node).label
            if name not in _OFF or not _turns_off(node, name):
                continue
            tests = [test.code for test, _ in conditions(node)]
            clause, whole = (
                node.enclosing("CaseClause"),
                node.enclosing(*CALLS),
            )
            context = (*tests, node.definition_name, clause.expression.code if clause else "")
            is_near = bool(whole and _LOCAL.search(whole.code) and not any(whole.walk(*FUNCTIONS)))
            # A server that has this asks nothing of its clients.
            is_server = "requestCert" in properties_of(node.holder)
            if not (any(map(_ASKS_FOR_IT.search, context)) or is_near or is_server):
                yield Weakness(
                    node,
                    name,
                    f"`{name}` turns off the check of the server's certificate",
                    is_proven=not tests,
                    asked_to_fix=is_asked(node, "tls", name),
                )


def _turns_off(node: Node, name: str) -> bool:
    value = node.right or node.initializer or (node if node.body else node.name)
    if node.operator not in ("", "="):
        return False
    if value.kind in FUNCTIONS:
        results = {x.code for x in returned(value)} - {"undefined", "null"}
        return not _OFF[name] and not results and not any(value.walk("ThrowStatement"))
    return constant(value) in _OFF[name]
