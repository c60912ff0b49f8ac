from .copies import TypeScriptSharing as TypeScriptSharing
from .edited import edited_functions as edited_functions
from .locks import COMMANDS as COMMANDS, lock_files_of as lock_files_of, unmet as unmet
