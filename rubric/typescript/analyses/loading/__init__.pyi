from .cycles import new_failures as new_failures
