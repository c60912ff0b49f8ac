from .credentials import at_syntax_errors as at_syntax_errors, credentials_in as credentials_in
from .flows import flows_into as flows_into
from .logged_secrets import secrets_in_logs as secrets_in_logs
from .lost_escapes import removed_escapes as removed_escapes
from .lost_guards import removed_guards as removed_guards
from .patterns import matches as matches
from .suppressions import suppressed_weaknesses as suppressed_weaknesses
from .tls import unchecked_connections as unchecked_connections
from .weak_checks import weak_checks_in as weak_checks_in
