from .additions import (
    added_anys as added_anys,
    added_assertions as added_assertions,
    is_usual as is_usual,
    replaced_type as replaced_type,
)
from .settings import loosened_settings as loosened_settings
