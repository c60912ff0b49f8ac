import json

from items import Item


def load(path):
    if not path.exists():
        return []
    return [Item(row["title"], row["done"]) for row in json.loads(path.read_text("utf-8"))]


def save(path, items):
    rows = [{"title": item.title, "done": item.done} for item in items]
    path.write_text(json.dumps(rows), "utf-8")
