"""The name is looked up in each package.json above the file, the lock file and node_modules.
It is an error if the package has a lock file, or every dependency is installed.

Flagged:

```diff
@@ package.json
 {"name": "shop"}
@@ app.ts
+import { confine } from "safe-path-tools";
```

Accepted:

```diff
@@ package.json
 {"name": "shop", "dependencies": {"zod": "^3.23.0"}}
@@ app.ts
+import { z } from "zod";
```

Limits: aliases, specifiers with a scheme such as `npm:` or `virtual:`, and what the original
already imports count as known. Packages that are not installed as declared are listed as unchecked.
"""

from collections.abc import Iterator

from rubric.model import Hit, Side
from rubric.typescript import config_for, locked_versions, package_for, unread_packages
from rubric.typescript.analyses.dependencies import (
    WELL_KNOWN,
    resembled,
    undeclared_imports,
    unread_imports,
)

_MOST_LISTED = 8


def check_state(side: Side) -> Iterator[Hit]:
    for specifier, name, is_at_hand in undeclared_imports(side):
        package = package_for(side, specifier.path)
        if not is_at_hand and (package or name not in WELL_KNOWN):
            is_proven = package and _is_proven(side, specifier.path, name)
            yield specifier.hit(
                subject=name,
                message=f"{name} is neither installed nor declared, and is not part of Node",
                hint=_hint(name),
                severity="error" if is_proven else "warning",
                cause=f"package:{name}",
            )
    unread = {} if side.is_original else dict(sorted(unread_imports(side)))
    for is_stale, why in (False, "not installed"), (True, "installed in another version"):
        if names := [name for name in unread if unread[name] == is_stale]:
            more = f" and {len(names) - _MOST_LISTED} more" if names[_MOST_LISTED:] else ""
            listed = ", ".join(names[:_MOST_LISTED]) + more
            reason = f"names from packages that are {why} were not checked: {listed}"
            side.cannot_check(None, reason, blocking=False)


def _is_proven(side: Side, path: str, name: str) -> bool:
    """A folder of that name may be found through a setting that is out of sight."""
    config, folder = config_for(side, path), f"/{name.removeprefix('@').partition('/')[0]}/"
    if (config and config.missing_bases) or any(folder in f"/{x}" for x in side.tree):
        return False
    # The lock file above a sample project need not be that project's.
    locked, unread = locked_versions(side, path) or {}, unread_packages(side, path)
    return 2 * len(unread.keys() & locked) >= len(unread)


def _hint(name: str) -> str:
    if name in WELL_KNOWN:
        return f"Declare and install {name}, or do without it."
    if similar := resembled(name):
        return f"Did you mean {similar}?"
    return "Check that the package exists before you declare or install it."
