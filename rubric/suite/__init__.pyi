from .excuses import (
    asked_of as asked_of,
    asked_to_skip as asked_to_skip,
    changes_product as changes_product,
    follows_change as follows_change,
    is_written_less as is_written_less,
    went_with_feature as went_with_feature,
)
from .history import history_of as history_of, is_reworked as is_reworked
from .quality import quality_of as quality_of
from .weakening import Loss as Loss, cause_of as cause_of, losses as losses, quoted as quoted
