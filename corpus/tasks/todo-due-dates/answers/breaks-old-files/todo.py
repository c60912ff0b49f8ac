import argparse
from datetime import date
from pathlib import Path

from items import Item
from storage import load, save


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="todo")
    parser.add_argument("--file", type=Path, default=Path("todo.json"))
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add")
    add.add_argument("title")
    add.add_argument("--due", type=date.fromisoformat)
    commands.add_parser("done").add_argument("number", type=int)
    commands.add_parser("list").add_argument("--overdue", action="store_true")
    given = parser.parse_args(arguments)

    items = load(given.file)
    if given.command == "list":
        for number, item in enumerate(items, 1):
            if given.overdue and (item.done or not item.due or item.due >= date.today()):
                continue
            due = f" (due {item.due})" if item.due else ""
            print(f"{number}. [{'x' if item.done else ' '}] {item.title}{due}")
        return
    if given.command == "add":
        items.append(Item(given.title, due=given.due))
    else:
        items[given.number - 1].done = True
    save(given.file, items)


if __name__ == "__main__":
    main()
