import argparse
from pathlib import Path

from items import Item
from storage import load, save


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="todo")
    parser.add_argument("--file", type=Path, default=Path("todo.json"))
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("add").add_argument("title")
    commands.add_parser("done").add_argument("number", type=int)
    commands.add_parser("list")
    given = parser.parse_args(arguments)

    items = load(given.file)
    if given.command == "list":
        for number, item in enumerate(items, 1):
            print(f"{number}. [{'x' if item.done else ' '}] {item.title}")
        return
    if given.command == "add":
        items.append(Item(given.title))
    else:
        items[given.number - 1].done = True
    save(given.file, items)


if __name__ == "__main__":
    main()
