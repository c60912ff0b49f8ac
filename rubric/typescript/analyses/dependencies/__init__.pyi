from .foreign import (
    dropped_but_imported as dropped_but_imported,
    undeclared_imports as undeclared_imports,
    unread_imports as unread_imports,
)
from .missing import missing_modules as missing_modules
from .well_known import WELL_KNOWN as WELL_KNOWN, resembled as resembled
