"""Knows a JavaScript file that has become TypeScript by its name."""

from posixpath import splitext

_TYPED = {".js": ".ts", ".jsx": ".tsx", ".mjs": ".mts", ".cjs": ".cts"}


def as_typescript(path: str, *, is_jsx: bool = False) -> str:
    stem, suffix = splitext(path)
    return stem + (".tsx" if is_jsx else _TYPED[suffix]) if suffix in _TYPED else path


def is_conversion(old: str, new: str) -> bool:
    (old_stem, was), (new_stem, now) = splitext(old), splitext(new)
    return old_stem == new_stem and was in _TYPED and now in _TYPED.values()
