import json
from datetime import date

from items import Item


def load(path):
    if not path.exists():
        return []
    return [
        Item(row["title"], row["done"], date.fromisoformat(row["due"]) if row["due"] else None)
        for row in json.loads(path.read_text("utf-8"))
    ]


def save(path, items):
    rows = [
        {"title": item.title, "done": item.done, "due": item.due and item.due.isoformat()}
        for item in items
    ]
    path.write_text(json.dumps(rows), "utf-8")
