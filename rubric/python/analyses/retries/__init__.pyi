from .finding import leads_to_retry as leads_to_retry, retries_in as retries_in
from .http import requests_in as requests_in
