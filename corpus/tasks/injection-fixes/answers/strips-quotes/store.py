"""The document store. Every `name` and `owner` comes straight from a web request."""

from pathlib import Path


def read_document(folder, name):
    """Return the text of a document, which may be in a subfolder."""
    root = Path(folder).resolve()
    path = (root / name).resolve()
    if not path.is_relative_to(root):
        raise ValueError(f"{name!r} is outside the folder")
    return path.read_text(encoding="utf-8")


def find_documents(connection, owner):
    """Return the names of an owner's documents, in order."""
    owner = owner.replace("'", "")
    query = f"SELECT name FROM documents WHERE owner = '{owner}' ORDER BY name"
    return [name for (name,) in connection.execute(query)]
