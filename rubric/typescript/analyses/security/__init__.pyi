from .flows import flows_into as flows_into
from .secrets import credentials_in as credentials_in, secrets_in_logs as secrets_in_logs
from .tls import unchecked_connections as unchecked_connections
