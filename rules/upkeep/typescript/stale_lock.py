"""Flagged:

```diff
@@ package.json
-{"dependencies": {"ms": "^2.1.0"}}
+{"dependencies": {"ms": "^2.1.0", "zod": "^3.23.0"}}
@@ package-lock.json
 {"lockfileVersion": 3, "packages": {"node_modules/ms": {"version": "2.1.3"}}}
```

Accepted:

```diff
@@ package.json
-{"dependencies": {"ms": "^2.1.0"}}
+{"dependencies": {"ms": "^2.1.2"}}
@@ package-lock.json
 {"lockfileVersion": 3, "packages": {"node_modules/ms": {"version": "2.1.3"}}}
```

Limits: it reads package-lock.json, pnpm-lock.yaml from version 6, yarn.lock and bun.lock. All but
npm want the very range that was locked. Peers, overrides, catalogs and paths are not judged.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.typescript import Package, packages_in
from rubric.typescript.analyses.upkeep import COMMANDS, lock_files_of, unmet


def check_change(context: Context) -> Iterator[Hit]:
    if not any(path.endswith("package.json") for path in context.after.changed):
        return
    originals = {package.path: package for package in packages_in(context.before)}
    for package in packages_in(context.after):
        old = originals.get(package.path)
        changed = _ranges(package) - _ranges(old)
        for lock in lock_files_of(package) if changed else ():
            faults = [x for x in unmet(package, lock) if (x[0].name, x[0].wanted) in changed]
            earlier = {item.name for item, _ in unmet(old, lock)} if old and faults else set()
            for item, fault in (x for x in faults if x[0].name not in earlier):
                yield Hit(
                    path=package.path,
                    line=item.line,
                    subject=item.name,
                    severity="note" if earlier else "warning",
                    message=f"{lock} {fault}",
                    hint=f"Run `{COMMANDS[lock.rpartition('/')[2]]}`.",
                    cause=f"lock:{lock}",
                )


def _ranges(package: Package | None) -> set[tuple[str, str]]:
    return {(x.name, x.wanted) for x in package.dependencies.values()} if package else set()
