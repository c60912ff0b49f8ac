"""A command-line option or a setting is declared and never read, or the patch stops reading it.

Whoever sets it is ignored without a word.

Flagged:

```python
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--dry-run", action="store_true")
args = parser.parse_args()
print("deleting")
```

Accepted:

```python
import argparse

parser = argparse.ArgumentParser()
parser.add_argument("--dry-run", action="store_true")
args = parser.parse_args()
print("would delete" if args.dry_run else "deleting")
```

Limits: it knows argparse's options, click's that go to `**options`, the fields of settings classes,
constants taken from the environment, and a constructor's optional parameters that are only stored.
Any attribute or string of that name in the product's code counts as a read, and so does taking all
values at once.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rubric.model import Context, Hit, Side, memoized
from rubric.python import (
    Class,
    Module,
    argument,
    called_name,
    calls_of,
    changed_words,
    defaults,
    destination_of,
    diff_lines,
    dotted,
    edited_lines,
    fields,
    last_word,
    library_paths,
    module_pairs,
    parameters,
    reads_of,
    walk,
)
from rubric.python.analyses.upkeep import (
    is_named_outside_code,
    looks_up_by_computed_name,
    modules_near,
    readers_of,
)

SEVERITY = "warning"
_STORING = ("store", "store_true", "store_false", "store_const", "append", "count", "extend")
_DECLARING = ("command", "group", "option", "argument", "pass_obj")
_ENVIRONMENT = ("os.getenv", "os.environ.get", "os.environ")
_READS = (ast.alias, ast.Attribute)
_WHOLESALE = r"asdict\(|astuple\(|model_dump|\.dict\(|__dict__|vars\(|fields\("


class _Option(NamedTuple):
    node: ast.AST
    name: str
    """As code would read it."""
    label: str


def check_state(side: Side) -> Iterator[Hit]:
    words = changed_words(side.context).words
    for module in modules_near(side, _no_longer_read(side.context)):
        for find in (_arguments, _unpacked, _settings, _variables, _stored):
            for node, name, label in find(module, words):
                if not is_named_outside_code(module.project, name):
                    yield module.hit(
                        node,
                        subject=name,
                        message=f"nothing reads {label}, so setting it has no effect",
                        hint="Use it or remove it.",
                        cause=f"option:{module.path}:{module.source.definition_name(node)}",
                    )


@memoized
def _no_longer_read(context: Context) -> set[str]:
    def names(module: Module, nodes: Sequence[ast.AST]) -> set[str]:
        imported = {x.name for x in nodes if isinstance(x, ast.alias) and x.name.isupper()}
        return set() if module.is_test else imported | {*map(last_word, nodes)} - {""}

    found = set()
    for old, new in module_pairs(context):
        gone = names(old, old.source.nodes_on(diff_lines(old), *_READS)) if old else set()
        found |= gone - names(new, new.source.named(gone, *_READS)) if new else gone
    return found


def _is_read(module: Module, name: str, own: ast.AST, *, as_variable: bool = False) -> bool:
    return any(
        not user.is_test
        and (as_variable or not isinstance(node, ast.Name | ast.alias))
        and own not in user.source.ancestors(node)
        for user, node in readers_of(module, name)
    )


def _arguments(module: Module, words: frozenset[str]) -> Iterator[_Option]:
    calls = module.source.nodes(ast.Call) if "add_argument" in module.source.text else []
    parses = [x for x in calls if last_word(x) in ("parse_args", "parse_known_args")]
    for call in (
        calls if "argparse" in module.source.text or "BaseCommand" in module.globals else ()
    ):
        flag, name = _destination(call)
        if not name or not (name in words or words.issuperset(name.split("_"))):
            continue
        if (taken := _taken_from(module, parses)) is not None:
            is_read = name in taken
        else:
            is_read = _is_taken_whole(module) or _is_read(module, name, call)
        if not is_read:
            yield _Option(call, name, f"the option {flag}")


def _destination(call: ast.Call) -> tuple[str, str]:
    """Return how an `add_argument` is spelled, and the attribute that it fills, if any."""
    action = argument(call, None, "action")
    is_plain = not action or getattr(action, "value", "") in _STORING
    is_hidden = any(last_word(x.value) == "SUPPRESS" for x in call.keywords)
    is_stored = last_word(call) == "add_argument" and is_plain and not is_hidden
    return destination_of(call) if is_stored else ("", "")


def _taken_from(
    module: Module, parses: list[ast.Call], *, may_return: bool = True
) -> set[str] | None:
    """Return the attributes read on the parsed arguments, unless those are handed on."""
    match [module.source.parent(call) for call in parses]:
        case [ast.Assign([ast.Name() as target]) | ast.AnnAssign(ast.Name() as target)] if (
            reads := reads_of(module, target)
        ):
            users = [module.source.parent(read) for read in reads]
            if all(isinstance(x, ast.Attribute) and x.attr != "__dict__" for x in users):
                return {last_word(x) for x in users if x}
        case [ast.Return() as result] if function := module.source.enclosing_function(result):
            calls = [x for x in calls_of(module, function) or () if not x[0].is_test]
            if may_return and len(calls) == 1:
                return _taken_from(calls[0][0], [calls[0][1]], may_return=False)
    return None


def _is_taken_whole(module: Module) -> bool:
    unpacked = (x for x in module.source.nodes(ast.keyword) if x.arg is None)
    is_django = "BaseCommand" in module.globals
    by_name = is_django and (any(unpacked) or any(x.args.args[1:] for x in _handlers(module)))
    return by_name or looks_up_by_computed_name(module) or "__dict__" in module.source.text


def _handlers(module: Module) -> list[ast.FunctionDef]:
    """Django passes a command's options to `handle` by name."""
    return module.source.named(["handle"], ast.FunctionDef)


def _unpacked(module: Module, words: frozenset[str]) -> Iterator[_Option]:
    """Yield click's options that land in `**options`, from which only other keys are taken."""
    for function in module.source.functions() if "click" in module.source.text else ():
        reads = reads_of(module, function.args.kwarg) if function.args.kwarg else None
        taken = {_key_read(module, read) for read in reads or ()}
        # A wrapper, or click's context, may take the options too.
        others = (x for x in function.decorator_list if last_word(x) not in _DECLARING)
        if reads is None or "" in taken or any(others):
            continue
        for call in (x for x in function.decorator_list if isinstance(x, ast.Call)):
            spellings = [str(x.value) for x in call.args if isinstance(x, ast.Constant)]
            flag = next((x.partition("/")[0] for x in spellings if x.startswith("--")), "")
            name = next(filter(str.isidentifier, spellings), flag[2:].replace("-", "_").lower())
            is_handled = any(x.arg in ("callback", "expose_value", None) for x in call.keywords)
            if called_name(module, call) == "click.option" and flag and not is_handled:
                is_named = name in (x.arg for x in parameters(function))
                if not is_named and name not in taken and function.lineno in edited_lines(module):
                    yield _Option(call, name, f"the option {flag}")


def _key_read(module: Module, mapping: ast.AST) -> str:
    """Return the one key that a use of a mapping takes, or nothing if it may take any."""
    user = module.source.parent(mapping)
    match user, user and module.source.parent(user):
        case (ast.Subscript(slice=ast.Constant(str(key))), _) | (
            ast.Attribute(attr="get" | "pop"),
            ast.Call(args=[ast.Constant(str(key)), *_]),
        ):
            return key
    return ""


def _settings(module: Module, words: frozenset[str]) -> Iterator[_Option]:
    for node in module.source.nodes(ast.ClassDef):
        cls = Class(module, node)
        own = [x for x in node.body if isinstance(x, ast.AnnAssign) and dotted(x.target) in words]
        if not own or not _holds_settings(cls):
            continue
        for field in own:
            name = last_word(field.target)
            is_inherited = any(name in base.body for base in cls.mro[1:])
            is_setting = name[0] != "_" and name != "model_config" and not is_inherited
            if is_setting and not _is_read(module, name, field):
                yield _Option(field, name, f"the setting {cls.name}.{name}")


def _holds_settings(cls: Class) -> bool:
    """Nothing but its name tells settings from other records, unless it reads the environment."""
    if any(base.endswith(".BaseSettings") for base in cls.outside_bases):
        return True
    if not cls.name.endswith(("Settings", "Config", "Configuration", "Options")) or not fields(cls):
        return False
    is_mapping = any(base.endswith(".TypedDict") for base in cls.outside_bases)
    return not is_mapping and not cls.module.project.index.has_match(cls.name, _WHOLESALE)


def _variables(module: Module, words: frozenset[str]) -> Iterator[_Option]:
    """A framework reads its own settings module, in which the project reads next to nothing."""
    if "environ" not in module.source.text and "getenv" not in module.source.text:
        return
    settings = {
        name: places[0].origin
        for name, places in module.globals.items()
        if name.isupper() and (value := places[0].value)
        if any(library_paths(module, x)[:1] in ([y] for y in _ENVIRONMENT) for x in _reads(value))
    }
    is_django = not module.globals.keys().isdisjoint(("INSTALLED_APPS", "SECRET_KEY", "DATABASES"))
    for name, origin in () if is_django or "*" in module.globals else settings.items():
        if name not in words or _is_read(module, name, origin, as_variable=True):
            continue
        if any(_is_read(module, *other, as_variable=True) for other in settings.items()):
            yield _Option(origin, name, f"the setting {name}")


def _reads(value: ast.expr) -> Iterator[ast.expr]:
    spellings = ("getenv", "environ")
    return (x for x in walk(value) if isinstance(x, ast.expr) and last_word(x) in spellings)


def _stored(module: Module, words: frozenset[str]) -> Iterator[_Option]:
    for method in module.source.named(["__init__"], ast.FunctionDef):
        owner = module.source.parent(method)
        if not isinstance(owner, ast.ClassDef):
            continue
        cls = Class(module, owner)
        for parameter in (*method.args.args, *method.args.kwonlyargs):
            if parameter.arg not in defaults(method) or not (reads := reads_of(module, parameter)):
                continue
            match [module.source.parent(read) for read in reads]:
                case [ast.Assign([ast.Attribute(ast.Name("self"), name)]) as store] if (
                    name in words
                ):
                    if _acts(cls) and not _is_read(module, name, store):
                        yield _Option(parameter, name, f"what {cls.name} stores of {parameter.arg}")


def _acts(cls: Class) -> bool:
    """The attributes of an exception or a plain holder of data are there for others to read."""
    has_work = any(not x.name.startswith("__") for x in cls.methods)
    is_own = set(cls.outside_bases) <= {"abc.ABC", "builtins.object", "typing.Generic"}
    is_dumped = looks_up_by_computed_name(cls.module) or "__dict__" in cls.module.source.text
    return has_work and is_own and not is_dumped
