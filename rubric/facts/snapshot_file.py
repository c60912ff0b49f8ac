"""A project's public API as a file: JSON, sorted, with one name a line."""

import json
from pathlib import Path
from typing import Any, get_args

from rubric.facts.symbols import Parameter, Passing, Snapshot, Symbol, SymbolKind
from rubric.model.errors import RubricError

FORMAT = "rubric-api-snapshot"


VERSION = 1
SCRIPTS = "npm/"
"""Starts the name of each module of TypeScript. None of Python's has a slash."""


_LARGEST = 200_000_000


_LISTS = ("shape", "traits", "wrappers", "abstract", "bases")


def dumps(snapshot: Snapshot) -> str:
    def plain(record: Symbol | Parameter) -> dict[str, Any]:
        defaults = record._field_defaults
        return {k: v for k, v in record._asdict().items() if k not in defaults or v != defaults[k]}

    lines = []
    for name, symbol in snapshot.items():
        entry = plain(symbol)
        if symbol.parameters:
            entry["parameters"] = [plain(parameter) for parameter in symbol.parameters]
        lines.append(f"    {json.dumps(name)}: {json.dumps(entry)}")
    head = f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n  "names": {{\n'
    return head + ",\n".join(lines) + "\n  }\n}\n"


def load(path: Path) -> Snapshot:
    what = f"the API snapshot {path}"
    try:
        with path.open("rb") as stream:
            content = stream.read(_LARGEST + 1)
        if len(content) > _LARGEST:
            raise RubricError(f"{what} is larger than {_LARGEST:,} bytes")
        document = json.loads(content)
    except OSError as error:
        raise RubricError(f"cannot read {what}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise RubricError(f"{what} is not JSON: {error}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise RubricError(f"{what} was not written by `rubric snapshot`")
    if document.get("version") != VERSION:
        raise RubricError(
            f"{what} has version {document.get('version')}, and this rubric reads version "
            f"{VERSION}; write it again with `rubric snapshot`"
        )
    if not isinstance(document.get("names"), dict) or not document["names"]:
        raise RubricError(f"{what} lists no names")
    snapshot = {}
    for name, entry in document["names"].items():
        try:
            snapshot[name] = _symbol(entry)
        except (TypeError, ValueError) as error:
            raise RubricError(f"{what} has a damaged entry for {name}") from error
    return snapshot


def _symbol(entry: Any) -> Symbol:
    symbol = Symbol(**entry)
    given: Any = symbol.parameters
    parameters = None if given is None else tuple(Parameter(**each) for each in given)
    lists = {name: getattr(symbol, name) for name in _LISTS}
    texts = [
        symbol.text,
        symbol.type,
        symbol.value,
        *(x for items in lists.values() for x in items),
    ]
    texts += [text for p in parameters or () for text in (p.name, p.default, p.fallback, p.type)]
    sound = (
        symbol.kind in get_args(SymbolKind)
        and all(isinstance(items, list | tuple) for items in lists.values())
        and all(isinstance(text, str) for text in texts)
        and all(
            p.passing in get_args(Passing) and type(p.optional) is bool for p in parameters or ()
        )
    )
    if not sound:
        raise ValueError(entry)
    tuples: dict[str, Any] = {name: tuple(items) for name, items in lists.items()}
    return symbol._replace(parameters=parameters, **tuples)
