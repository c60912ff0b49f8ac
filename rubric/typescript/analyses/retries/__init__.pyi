from .finding import (
    leads_to_retry as leads_to_retry,
    requests_in as requests_in,
    retries_in as retries_in,
)
