from dataclasses import dataclass
from datetime import date


@dataclass
class Item:
    title: str
    done: bool = False
    due: date | None = None
