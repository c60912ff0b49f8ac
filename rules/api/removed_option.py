"""A command-line option or subcommand was removed or renamed.

Scripts and habits that have the old spelling fail. The docs, tests and deployment files that still
have it are listed, and a script that still runs the program with it makes this an error.
In review, it is a note if there are none.

Flagged, for the task "Tidy the parser.":

```diff
 import argparse

 parser = argparse.ArgumentParser()
-parser.add_argument("--quiet", action="store_true")
+parser.add_argument("--silent", action="store_true")
```

Accepted:

```diff
 import argparse

 parser = argparse.ArgumentParser()
-parser.add_argument("--quiet", action="store_true")
+parser.add_argument("--quiet", "--silent", action="store_true")
```

Limits: reads argparse, click and typer. Positional arguments and defaults are not compared.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python.analyses.api import lost_switches

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    return lost_switches(context)
