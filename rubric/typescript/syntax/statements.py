"""Code as statements of tokens. Quotes, semicolons, commas, braces and parentheses are layout."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from rubric.facts.definitions import Statement
from rubric.model.patterns import regex
from rubric.typescript.syntax.nodes import FUNCTIONS, LOOPS, STRINGS, TEXTS, Node

_PARENTHESES = ("ParenthesizedExpression", "ParenthesizedType")
_TOLD_BY_FIRST_WORD = frozenset(
    ("VariableDeclarationList", "HeritageClause", "TypeOperator", "MetaProperty")
)
_MAY_BE_TYPE_ONLY = frozenset(
    ("ImportClause", "ImportSpecifier", "ExportSpecifier", "ExportDeclaration")
)
_KEYED = frozenset(
    {
        *("PropertyAccessExpression", "PropertyAssignment", "PropertySignature", "JsxAttribute"),
        *("PropertyDeclaration", "MethodDeclaration", "MethodSignature", "EnumMember"),
    }
)
_WITH_MEMBERS = frozenset(
    {
        *("ClassDeclaration", "ClassExpression", "InterfaceDeclaration", "EnumDeclaration"),
        "TypeLiteral",
    }
)
_WITH_BODY = frozenset((*LOOPS, "LabeledStatement", "WithStatement"))
_BLOCKS = frozenset(("Block", "ModuleBlock"))
_FRAMES = (*FUNCTIONS, "TryStatement", "CatchClause")
_LINE_BREAK = regex(r"\s*\n\s*")
_WORD = regex(r"\w+")


@dataclass(frozen=True, eq=False)
class TypeScriptStatement(Statement):
    """The statements of a callback follow the one that holds it, as those of a block do."""

    node: Node
    references: tuple[int, ...]
    """Which of the tokens may be variables, unlike a property's name."""

    @property
    def is_frame(self) -> bool:
        return self.node.kind in _FRAMES or not self.nesting[0]

    @property
    def is_branch(self) -> bool:
        return self.node.kind in ("IfStatement", "CaseClause")

    @property
    def attribute(self) -> str:
        if self.node.kind in ("PropertySignature", "EnumMember"):
            return self.node.label
        step = self.node.expression if self.node.kind == "ExpressionStatement" else None
        owner = step.left.expression if step and step.operator == "=" else None
        return str(step.left.label) if step and owner and owner.kind == "ThisKeyword" else ""


def statements_of(root: Node, *, whole: bool = True) -> Iterator[TypeScriptStatement]:
    pending = [(root, (0, ""))]
    while pending:
        node, nesting = pending.pop()
        if node.kind in ("EmptyStatement", "SemicolonClassElement"):
            continue
        header = _Header(node)
        tokens, references = tuple(header.tokens), tuple(header.references)
        yield TypeScriptStatement(tokens, nesting, header.lines, node, references)
        for index, block in reversed(list(enumerate(header.blocks if whole else ()))):
            pending += [(inner, (nesting[0] + 1, str(index))) for inner in reversed(block)]


class _Header:
    """A statement without the statements in it."""

    def __init__(self, root: Node) -> None:
        self.root = root
        self.tokens: list[Hashable] = []
        self.references: list[int] = []
        self.blocks: list[Sequence[Node]] = []
        self._ends: list[int] = []
        self._opening = root.end
        if _is_result(root):
            self.tokens += b"ReturnStatement", 1
        pending: list[Node | str] = [root]
        while pending:
            if isinstance(node := pending.pop(), str):
                self.tokens.append((str, node))
            else:
                pending += reversed(self._read(node))

    @property
    def lines(self) -> Sequence[int]:
        line_at, first = self.root.source.line_at, self.root.line
        head = range(first, max(first, line_at(self._opening)) + 1)
        later = {line_at(end) for end in self._ends if end > self._opening}
        return sorted(later.union(head)) if later else head

    def _read(self, node: Node) -> Sequence[Node | str]:
        """Take a node's own tokens, and return its parts."""
        kind, tokens = node.kind, self.tokens
        if not node.children and kind not in _BLOCKS:
            self._ends.append(node.end)
        if kind in TEXTS or kind in ("Identifier", "PrivateIdentifier"):
            is_key = bool(node.parent and node.parent.kind in _KEYED and node.parent.name is node)
            if kind == "Identifier" and not is_key:
                self.references.append(len(tokens))
            is_name = kind not in TEXTS or (is_key and node.text.isidentifier())
            tokens.append(node.text.removeprefix("#") if is_name else (str, node.text))
        elif kind == "NumericLiteral":
            tokens.append((int, int(node.text)) if node.text.isdigit() else (float, node.text))
        elif node.text and kind != "SourceFile":
            tokens.append((bytes, node.text))
        elif kind in _PARENTHESES or (kind == "UnionType" and len(node.children) == 1):
            return node.children
        else:
            parts = self._parts(node)
            tokens += (kind + _variety(node)).encode(), len(parts)
            return parts
        return ()

    def _parts(self, node: Node) -> Sequence[Node | str]:
        if node.kind in ("JsxElement", "JsxFragment"):
            return [node.children[0], *_contents(node)]
        blocks = _blocks(node)
        if not blocks:
            return node.children
        inner = {x for block in blocks for x in block}
        self._opening = min([self._opening, *(x.full_start for x in inner)])
        self.blocks += [_unbraced(block) for block in blocks]
        return [x for x in node.children if x not in inner]


def _is_result(node: Node) -> bool:
    """Tell the expression that is a named arrow's whole body, which is read as a `return`."""
    arrow = node.parent
    if not (arrow and arrow.kind == "ArrowFunction" and node is arrow.body):
        return False
    return node.kind != "Block" and arrow.holder.kind in (
        "VariableDeclaration",
        "PropertyDeclaration",
    )


def _blocks(node: Node) -> list[Sequence[Node]]:
    kind = node.kind
    if kind in _BLOCKS or kind in ("CaseClause", "DefaultClause", "SourceFile"):
        return [node.statements]
    if kind in FUNCTIONS and node.body and (node.body.kind == "Block" or _is_result(node.body)):
        return [[node.body]]
    if kind == "IfStatement":
        return [[x] for x in node.children[1:]]
    if kind == "TryStatement":
        return [[x] for x in node.children]
    if kind in _WITH_BODY:
        return [[node.statement]]
    if kind == "CaseBlock":
        return [node.clauses]
    return [node.members] if kind in _WITH_MEMBERS else []


def _unbraced(block: Sequence[Node]) -> Sequence[Node]:
    return block[0].children if len(block) == 1 and block[0].kind == "Block" else block


def _variety(node: Node) -> str:
    """Return what tells two nodes of one kind apart, besides their children."""
    if node.kind in _TOLD_BY_FIRST_WORD:
        word = _WORD.match(node.source.text, node.start)
        return word[0] if word else ""
    if node.kind in _MAY_BE_TYPE_ONLY:
        return "type" * node.is_type_only
    if node.kind == "ForStatement":
        return f"{bool(node.initializer)}{bool(node.condition)}"
    return node.operator.strip() if node.kind.endswith("fixUnaryExpression") else ""


def _contents(element: Node) -> list[Node | str]:
    """Return what JSX renders, which is the same however its text is wrapped."""
    found: list[Node | str] = []
    for part in element.contents:
        if part.kind == "JsxText":
            text = " ".join(filter(None, _LINE_BREAK.split(part.text)))
        elif part.kind == "JsxExpression" and not part.children:
            continue
        elif part.kind == "JsxExpression" and part.expression.kind in STRINGS:
            text = part.expression.text
        else:
            found.append(part)
            continue
        if found and isinstance(found[-1], str):
            found[-1] += text
        elif text:
            found.append(text)
    return found
