"""A new import breaks one of the project's import-linter contracts.

`lint-imports` then fails. Contracts of the types forbidden, layers, independence and protected are
read from the original's pyproject.toml, setup.cfg, .importlinter or importlinter.toml.

Flagged:

```diff
@@ .importlinter
 [importlinter]
 root_package = shop
 [importlinter:contract:layers]
 name = Views sit on top
 type = layers
 layers =
     shop.views
     shop.db
@@ shop/views.py
 TITLE = "Shop"
@@ shop/db.py
+from shop import views
```

Accepted:

```diff
@@ .importlinter
 [importlinter]
 root_package = shop
 [importlinter:contract:layers]
 name = Views sit on top
 type = layers
 layers =
     shop.views
     shop.db
@@ shop/views.py
+from shop import db
@@ shop/db.py
 ROWS = []
```

Limits: a chain of imports is followed if the new import is its first or its last link. If the patch
also changes the contract so that the import is allowed, this is a warning under a task, and a note
without one. Other types of contract are listed as unchecked.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from rubric.change import changed_languages
from rubric.facts import Import, Imports
from rubric.model import Context, Hit, Related, Severity
from rubric.task import Contract, contracts_of, task_of

SEVERITY = "error"
_MOST_MODULES = 200

_Chain = tuple[Import, ...]


def check_change(context: Context) -> Iterator[Hit]:
    contracts = contracts_of(context.before)
    for language in changed_languages(context) if contracts else ():
        if language.name == "Python":
            before, after = language.imports(context.before), language.imports(context.after)
            for contract in contracts:
                old = {(x.importer, x.loads) for x in before if _counts(contract, x)}
                new = {(x.importer, x.loads): x for x in reversed([*after]) if _counts(contract, x)}
                for item in (item for link, item in new.items() if link not in old):
                    if chain := _chain(context, contract, item, after):
                        yield _hit(context, contract, item, chain)


def _counts(contract: Contract, item: Import) -> bool:
    imported = item.loads.partition(".")[0] if item.is_external else item.loads
    return (
        item.is_statement
        and item.place.path.startswith(contract.folder)
        and contract.reads(item.importer)
        and (contract.counts_types or not item.is_for_types)
        and not contract.ignores(item.importer, imported)
    )


def _chain(context: Context, contract: Contract, item: Import, imports: Imports) -> _Chain | None:
    """Return the shortest chain through this import that the contract forbids."""
    if contract.forbids(item.importer, item.loads):
        return (item,)
    if not contract.follows_chains:
        return None

    # A module that the contract binds in the same way answers for its own imports.
    def onwards(chain: _Chain) -> Iterator[_Chain]:
        last = chain[-1].loads
        if contract.reads(last) and not contract.binds(last):
            yield from ((*chain, link) for link in imports.made_by(last))

    def backwards(chain: _Chain) -> Iterator[_Chain]:
        first = chain[0].importer
        links = () if contract.binds(first) else imports.near(first.rpartition(".")[2])
        yield from ((link, *chain) for link in links if link.loads == first)

    if contract.binds(item.importer):
        return _search(context, contract, item, onwards)
    return _search(context, contract, item, backwards) if contract.guards(item.loads) else None


def _search(
    context: Context, contract: Contract, item: Import, longer: Callable[[_Chain], Iterable[_Chain]]
) -> _Chain | None:
    waiting: deque[_Chain] = deque([(item,)])
    seen = {(item.importer, item.loads)}
    while waiting:
        for chain in longer(waiting.popleft()):
            ends = chain[0].importer, chain[-1].loads
            if ends not in seen and _counts(contract, chain[0]) and _counts(contract, chain[-1]):
                if contract.forbids(*ends):
                    return chain
                seen.add(ends)
                waiting.append(chain)
        if len(seen) > _MOST_MODULES:
            reason = f"what {item.loads} leads to is too much to hold to {contract.citation}"
            context.after.cannot_check(item.place.path, reason, blocking=False)
            break
    return None


def _hit(context: Context, contract: Contract, item: Import, chain: _Chain) -> Hit:
    first, last = chain[0].importer, chain[-1].loads
    through = f", and so {first} imports {last}" if len(chain) > 1 else ""
    return item.place.hit(
        subject=item.loads,
        message=f"{item.importer} imports {item.loads}{through}, against an import contract",
        hint="Have what is needed passed in, or move it to a module that both may import.",
        severity=_severity(context, contract, chain),
        details=(str(contract.citation),),
        related=tuple(
            Related(link.place.path, link.place.line, f"{link.importer} imports {link.loads}")
            for link in chain
            if link is not item
        ),
        cause=f"forbidden:{item.place.path}:{item.place.line}",
    )


def _severity(context: Context, contract: Contract, chain: _Chain) -> Severity:
    """A patch that rewrites the contract keeps `lint-imports` passing, and may well mean to."""
    ends = chain[0].importer, chain[-1].loads
    for now in contracts_of(context.after):
        if now.forbids(*ends) and all(_counts(now, link) for link in chain):
            return "error"
    return "warning" if task_of(context).exists else "note"
