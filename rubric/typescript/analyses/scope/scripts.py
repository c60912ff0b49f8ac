"""What a new file does when it is run."""

import posixpath

from rubric.model.context import Context
from rubric.model.patterns import regex
from rubric.scope.analysis import Script
from rubric.typescript.semantic.imports import imports_in
from rubric.typescript.semantic.modules import module_path
from rubric.typescript.semantic.project import project_of

_TAKES_INPUT = regex(r"\b(?:argv|stdin|parseArgs|commander|yargs|readline|Deno\.args)\b")
_USES_THE_WORLD = regex(r"\b(?:process\.env|listen|serve|writeFile\w*|document|window)\b")
_TEST = regex(
    r"(?:describe|it|(?:(?:Deno|QUnit|t|tap)\.)?test|suite|(?:before|after)(?:Each|All))\b"
)
_SETUP_CALL = regex(r"(?:register|add|set|define)\w*|use|config|mock|extend|on")


def script_at(context: Context, path: str) -> Script | None:
    if not (source := project_of(context.after).source(path)):
        return None
    statements = source.root.walk("ExpressionStatement", into_functions=False)
    steps = (x for x in statements if not x.code.startswith(("module.exports", "exports.")))
    called = [
        x.expression for step in steps for x in step.walk("CallExpression", into_functions=False)
    ]
    actions = [
        x.code for x in called if not (_SETUP_CALL.fullmatch(x.label) or _TEST.match(x.code))
    ]
    loaded = (module_path(context.after, path, x.specifier.text) for x in imports_in(source))
    edited = {file.path for file in context.change.files if file.status == "modified"}
    return Script(
        actions=actions,
        acts_on_import=bool(actions),
        has_tests=any(_TEST.match(x.code) for x in called),
        prints="console.log(" in source.text,
        asserts="assert" in source.text or "expect(" in source.text,
        takes_input=bool(_TAKES_INPUT.search(source.text)),
        tries_edited_code=not edited.isdisjoint(loaded) and not _USES_THE_WORLD.search(source.text),
    )


def in_old_package(context: Context, path: str) -> bool:
    """A file beside a package.json is loose, and so is one in a new folder there."""
    folder, old = posixpath.dirname(path), project_of(context.before).paths
    while folder and f"{folder}/package.json" not in context.change.after:
        if any(x.startswith(f"{folder}/") for x in old):
            return True
        folder = posixpath.dirname(folder)
    return False
