"""A login, permission, signature, CSRF, containment or address check is removed, and not moved.

The code that it protected is still there, and now runs for any caller.

Flagged:

```diff
 def archive(user, project):
-    if project.owner_id != user.id:
-        raise PermissionError("not your project")
     project.archived = True
```

Accepted:

```diff
+def require_owner(user, project):
+    if project.owner_id != user.id:
+        raise PermissionError("not your project")
+
+
 def archive(user, project):
-    if project.owner_id != user.id:
-        raise PermissionError("not your project")
+    require_owner(user, project)
     project.archived = True
```

Limits: a guard counts as moved if one of its kind is new in the function, its helpers, its callers,
its class or a request hook. One whose test is only loosened is missed. The rule is silent when the
task asks to open access.
"""

import ast
from collections.abc import Iterator

from rubric.model import Context, Hit, Related, regex
from rubric.python.analyses.security import removed_guards
from rubric.task import task_of

SEVERITY = "warning"

_HARM = {
    "login": "anyone can now use it without signing in",
    "permission": "callers without that right can now use it",
    "signature": "forged messages are now accepted",
    "constant-time": "the secret is no longer compared safely",
    "CSRF": "another site can now send requests in a user's name",
    "containment": "a path can now leave its folder",
    "address": "a request can now reach a private network",
}
_LONGEST_QUOTE = 60
# Load balancers call these, and have no credentials.
_PROBE = regex(r"(?:health|liveness|readiness|ready|live)z?(?:_?(?:check|probe))?")


def check_change(context: Context) -> Iterator[Hit]:
    is_reviewed = not task_of(context).exists
    for lost in removed_guards(context):
        guard, (old, holder), (new, successor) = lost
        name = old.source.definition_name(holder) or old.name
        code = ast.unparse(guard.node)
        quote = f" `{code}`" if len(code) <= _LONGEST_QUOTE else ""
        yield old.hit(
            guard.node,
            subject=name,
            message=f"`{name}` lost its {guard.kind} check{quote}, so {_HARM[guard.kind]}",
            hint="Put the check back, or move it to where it still runs first.",
            related=(Related(new.path, new.source.place(successor)[0], "unguarded now"),),
            removed=True,
            severity="note" if is_reviewed and _PROBE.fullmatch(name) else None,
            cause=lost.cause,
        )
