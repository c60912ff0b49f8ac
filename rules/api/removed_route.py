"""A web route was removed, moved to another path, or no longer takes one of its methods.

Clients that were not changed with it get 404 or 405. The pages, tests and deployment files that
still have the old path are listed, and a test that still requests it makes this an error.
In review, a route that is respelled, gets another method or goes with its view is a note if there
are none.

Flagged, for the task "Tidy the module.":

```diff
 from flask import Flask

 app = Flask(__name__)

-@app.get("/invoices")
+@app.get("/bills")
 def list_invoices():
     return []
```

Accepted:

```diff
 from flask import Flask

 app = Flask(__name__)

+@app.get("/bills")
 @app.get("/invoices")
 def list_invoices():
     return []
```

Limits: reads paths that are constants, in the styles of Flask, FastAPI, Starlette, aiohttp and
Django. It does not compare what a route takes or returns.
"""

from collections.abc import Iterator

from rubric.model import Context, Hit
from rubric.python.analyses.api import lost_routes

SEVERITY = "warning"


def check_change(context: Context) -> Iterator[Hit]:
    return lost_routes(context)
