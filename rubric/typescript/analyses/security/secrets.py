"""Passwords, tokens and keys that are written into the source, or to a log."""

from collections.abc import Iterator

from rubric.facts.weaknesses import names_secret
from rubric.model.context import Side
from rubric.model.patterns import regex
from rubric.secrets.credentials import looks_made_up, secret_in
from rubric.task import task_of
from rubric.typescript.analyses.security.focus import examined_sources, is_asked
from rubric.typescript.analyses.security.weakness import Weakness
from rubric.typescript.semantic.logs import is_log_call
from rubric.typescript.semantic.project import changed_sources
from rubric.typescript.semantic.resolution import calls_library, sole_value
from rubric.typescript.semantic.values import template_parts
from rubric.typescript.syntax.bindings import binding
from rubric.typescript.syntax.nodes import ACCESSES, CALLS, FUNCTIONS, STRINGS, Node

_HOLDERS = (
    *("VariableDeclaration", "PropertyAssignment", "PropertyDeclaration", "Parameter"),
    *("BindingElement", "JsxAttribute"),
)
_TAKE_A_KEY = ("sign", "verify", "createHmac")
_FOR_A_PERSON = regex(r"(?:^|/)(?:scripts?|bin|cli|commands|examples?|seeds?|setup)[/.]")
_TRANSLATIONS = regex(r"(?:^|/)(?:i18n|locales?|translations?|lang)[/.]")
_DEEPEST = 5


def credentials_in(side: Side) -> Iterator[Weakness]:
    # Tests are read too, for tokens that no one would make up.
    is_demanded = bool(task_of(side.context).security.demands)
    for source in dict.fromkeys((*changed_sources(side), *examined_sources(side))):
        for node in source.nodes(*STRINGS):
            if not (is_demanded or source.is_written(node)) or node.holder.kind == "LiteralType":
                continue
            names = [] if _TRANSLATIONS.search(source.path) else list(_names_for(node))
            if not (secret := secret_in(node.text, names)):
                continue
            kind, value = secret
            is_inside = node.enclosing(*FUNCTIONS, *CALLS, "ArrayLiteralExpression")
            if not source.is_test or not (looks_made_up(kind, value) or is_inside):
                name = next((x for x in names if x and value not in x), "")
                yield Weakness(
                    node,
                    name or "literal",
                    f"`{name}` holds {kind}" if name else f"a string holds {kind}",
                    asked_to_fix=not source.is_test and is_asked(node, "credential", name),
                    # As it is spelled too, if that has escapes.
                    more={"secret": value if value in node.code else f"{value}\n{node.code[1:-1]}"},
                )


def _names_for(node: Node) -> Iterator[str]:
    """Yield the names that say what a literal is: its variable's, its key's, its default's."""
    outer = node.holder
    if outer.kind in _HOLDERS and outer.initializer and outer.initializer.bare is node:
        yield outer.label
    elif outer.right and outer.right.bare is node and outer.operator != "+":
        yield outer.left.bare.label
        yield from _names_for(outer) if outer.operator in ("||", "??") else ()
    elif outer.kind == "ConditionalExpression":
        yield from _names_for(outer)
    elif node in outer.arguments[1:2] and outer.expression.label in _TAKE_A_KEY:
        yield from ["secret"] * (
            outer.expression.label == "createHmac" or "jw" in outer.code.lower()
        )


def secrets_in_logs(side: Side) -> Iterator[Weakness]:
    """What a command prints is for its own user, who may have asked for the token."""
    for source in (x for x in examined_sources(side) if not _FOR_A_PERSON.search(x.path)):
        for call in source.nodes("CallExpression"):
            if source.is_written(call) and is_log_call(call):
                names = (x for value in call.arguments for x in _shown(value, _DEEPEST))
                if name := next(names, ""):
                    what = f"`{name}` is written to a log"
                    yield Weakness(call, name, what, asked_to_fix=is_asked(call, "log", name))


def _shown(node: Node, depth: int) -> Iterator[str]:
    """Yield the names of the secrets that are whole in a value's text."""
    node, parts = node.bare, []
    if node.kind in ("Identifier", *ACCESSES):
        declared = binding(node)
        value = sole_value(declared) if declared else None
        is_changed = value and value.bare.kind in ("PrefixUnaryExpression", "ConditionalExpression")
        if names_secret(node.label) and not is_changed:
            yield node.label
        parts = [value] if value else []
    elif node.kind == "TemplateExpression":
        parts = [x for x in template_parts(node) if isinstance(x, Node)]
    elif node.operator == "+" and node.left:
        parts = [node.left, node.right]
    elif node.kind == "ObjectLiteralExpression":
        parts = [x.initializer or x.expression or x.name for x in node.properties]
    elif calls_library(node, "JSON.stringify"):
        parts = list(node.arguments) if len(node.arguments) != 2 else []
    for part in parts if depth else ():
        yield from _shown(part, depth - 1)
