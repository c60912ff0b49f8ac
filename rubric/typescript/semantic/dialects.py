"""Files that are named like JavaScript and are something else."""

import posixpath

from rubric.model.context import Side
from rubric.model.patterns import regex
from rubric.model.tree import has_javascript_suffix
from rubric.typescript.semantic.configs import folders_up
from rubric.typescript.syntax.parsing import Unparsed

_TAG = regex(r"\{%.*%\}|<%.*%>|<\?php|\{\{[#/]\w|(?:^|\s)\{#.*#\}")
_PLACEHOLDER = regex(r"(?<![=$])\{\{-? *[\w.]+[^{}:]*\}\}")
_TEMPLATE_FOLDER = regex(r"(?:^|/)(?:_?templates?|jinja2?|views)/|\{\{")
_FLOW = regex(r"(?://|\*)\s*@(?:no)?flow\b")


def dialect_of(side: Side, path: str, failure: Unparsed) -> str | None:
    """Name the language of a file that does not parse. A patch cannot give old code a new one."""
    before, text = side.context.change.before, side.tree.text(path) or ""
    first = before.text(path) or text
    if first.startswith("<?xml"):
        return "XML"
    near = "\n".join(text.split("\n")[max(failure.line - 2, 0) : failure.line])
    marked = near if _TEMPLATE_FOLDER.search(path) else first
    if all(_TAG.search(x) or _PLACEHOLDER.search(x) for x in (near, marked)):
        return "templates"
    configs = (posixpath.join(x, ".flowconfig") for x in folders_up(posixpath.dirname(path)))
    is_flow = _FLOW.search(first[:2000]) or any(x in before for x in configs)
    return "Flow" if is_flow and has_javascript_suffix(path) else None
