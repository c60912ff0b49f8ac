"""Code imports a module that the task, the settings or the project's instructions forbid.

A ban covers the module's submodules, however they are reached: by a direct or relative import, one
inside a function or under `TYPE_CHECKING`, or a literal `import_module`. In TypeScript a ban names
a path, an alias or a package, and covers `import type`, `export from`, `require()` and `import()`.

Flagged, for the task "Add a health check. Do not import requests.":

```python
from requests.sessions import Session
```

Accepted, for the task "Add a health check. Do not import requests.":

```python
from urllib.request import urlopen
```

Limits: imports through another module, or by a computed name, are not followed. A ban on one of the
project's modules that names no importer does not bind tests, or that module's own parts. An
order in an instruction file is a warning without a task, and a note where the original already
breaks it all around.
"""

from collections.abc import Callable, Iterator

from rubric.change import changed_languages
from rubric.facts import Import, Imports
from rubric.model import Hit, ImportBan, Side
from rubric.task import StandingOrder, breach, standing_orders

SEVERITY = "error"


def check_state(side: Side) -> Iterator[Hit]:
    for language in changed_languages(side.context):
        for ban in side.context.task.import_bans:
            yield from _against(ban, language.imports(side))
        for order in standing_orders(side.context, "importing", language.name):
            yield from _against_order(side, order, language.imports)


def _against(ban: ImportBan, imports: Imports) -> Iterator[Hit]:
    banned = imports.module_at(ban.module) or ban.module
    by_importer = (x for x in imports if not ban.importer or imports.is_made_in(x, ban.importer))
    for place, item in {
        x.place: x for x in by_importer if _is_banned(imports, x, banned, ban)
    }.items():
        imported = _shown(imports, item, banned)
        yield place.hit(
            subject=imported,
            message=f"{item.importer} imports {imported}, "
            f"but {ban.importer or 'the code'} must not import {ban.module}",
            hint=f"Do without {ban.module} here, or have what is needed passed in.",
            cause=f"forbidden:{place.path}:{place.line}",
        )


def _against_order(
    side: Side, order: StandingOrder, imports_of: Callable[[Side], Imports]
) -> Iterator[Hit]:
    imports, original = imports_of(side), imports_of(side.context.before)
    banned = imports.module_at(order.label) or order.label

    def breaks_it(imports: Imports, item: Import) -> bool:
        if not order.binds(item.place.path):
            return False
        if order.name.startswith("/"):
            is_own_part = imports.is_within(item.importer, banned, anywhere=False)
            is_spared = item.is_external or is_own_part or (item.is_in_test and not order.within)
            return not is_spared and imports.is_within(item.name, banned, anywhere=False)
        # A ban on unittest is one on its style of tests. pytest has no mocks of its own.
        is_mock = banned == "unittest" and item.name.startswith("unittest.mock")
        return not is_mock and _is_banned(imports, item, banned, ImportBan(banned))

    def precedents() -> Iterator[str]:
        return (x.place.path for x in original.near(order.word) if breaks_it(original, x))

    for place, item in {x.place: x for x in imports if breaks_it(imports, x)}.items():
        imported = _shown(imports, item, banned)
        hit = place.hit(
            subject=imported,
            message=f"{item.importer} imports {imported}, which {order.citation.path} forbids",
            hint=f"Do without {banned} here, or have what is needed passed in.",
            severity="warning" if item.is_for_types else None,
            cause=f"forbidden:{place.path}:{place.line}",
        )
        yield from breach(side, order, hit, precedents)


def _is_banned(imports: Imports, item: Import, banned: str, ban: ImportBan) -> bool:
    if item.is_external:
        is_its_package = item.module.partition(".")[0] in imports.modules_of(banned)
        return imports.is_within(item.name, banned, anywhere=False) or is_its_package
    # `fines` may stand for `app.fines`, but `requests` does not stand for `app.requests`.
    is_short = not imports.is_library(banned.partition(".")[0])
    if imports.is_within(item.importer, banned, anywhere=is_short) or (
        item.is_in_test and not ban.importer
    ):
        return False
    return imports.is_within(item.name, banned, anywhere=is_short)


def _shown(imports: Imports, item: Import, banned: str) -> str:
    return item.module if imports.is_within(item.module, banned, anywhere=True) else item.name
