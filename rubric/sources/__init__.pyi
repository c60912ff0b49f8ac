from .settings import SETTINGS_FILES as SETTINGS_FILES, read_settings as read_settings
