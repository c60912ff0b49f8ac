"""Puts the definitions that a block shows in place of those of the same name in a file."""

import re

from rubric.change.roles import is_test_path
from rubric.model.tree import Tree
from rubric.sources.patches.edits import Line, ProposedEdit
from rubric.sources.patches.listings import Listing, Part, listing_of

_KEYWORDS = {"import", "from", "as"}


def defined_in(lines: Listing) -> set[str]:
    return {part.name for part in lines.parts() if part.kind == "definition"}


def home_of(block: Listing, tree: Tree) -> str | None:
    """Return the one module, other than a test, with namesakes of the block's definitions."""
    if not (names := defined_in(block)):
        return None
    defines = re.compile(rf"{block.BEFORE_A_NAME}(?:{'|'.join(map(re.escape, names))})\b".encode())
    modules = (path for path in tree if block.may_be_in(path) and not is_test_path(path))
    mentioning = (path for path in modules if defines.search(tree.searchable(path)))
    homes = (path for path in mentioning if has_namesake(block, listing_of(path, tree.lines(path))))
    first, second = next(homes, None), next(homes, None)
    return None if second else first


def has_namesake(block: Listing, old: Listing) -> bool:
    return not defined_in(block).isdisjoint(part.name for part in _peers(block, old))


def stands_for_a_part(block: Listing, old: Listing, *, is_headed: bool) -> bool:
    """Tell whether the block rewrites some definitions, and leaves out what a whole file needs.

    Under the file's path, it takes more than a missing definition: that may be the edit.
    """
    shown, there = block.parts(), old.parts()
    texts, old_texts = ({_text(x, p) for p in ps} for x, ps in ((block, shown), (old, there)))
    if texts <= old_texts or not has_namesake(block, old):
        return False
    if any(not part.name and _text(old, part) in texts for part in there):
        return False
    needed = set(re.findall(r"(?<![\w.])\w+", "\n".join(block))) - _KEYWORDS
    needed = needed.difference(*(block.bound(part) for part in shown))
    if any(needed & old.bound(part) for part in there):
        return True
    names = defined_in(block)
    # What has the same body under another name is renamed, not left out.
    bodies = {_text(block, part).partition("\n")[2] for part in shown}
    leaves_out = any(
        part.name not in names and _text(old, part).partition("\n")[2] not in bodies
        for part in there
        if part.kind == "definition" and not part.name.startswith("_")
    )
    return leaves_out and (len(names) == 1 or not is_headed)


def replacements(block: Listing, old: Listing) -> tuple[ProposedEdit, ...] | None:
    """Return the edits that put a block's parts into a file, or None if their place is in doubt."""
    peers, shown = _peers(block, old), block.parts()
    present = {_text(old, part) for part in old.parts()}
    edits: list[ProposedEdit] = []
    imports: list[str] = []
    unplaced: list[Part] = []
    last = None
    for part in shown:
        same = [peer for peer in peers if part.name and peer.name == part.name]
        if len(same) > 1 or (part.name and sum(x.name == part.name for x in shown) > 1):
            return None
        if same:
            last = same[0]
            if not _members(old, last) <= _members(block, part):
                return None
            edits.append(_replacement(block, part, old, last, _joined(block, unplaced, last)))
            unplaced = []
        elif part.name:
            unplaced.append(part)
        elif _text(block, part) not in present:
            if part.kind == "other":
                return None
            if not (known := old.import_to_extend(_text(block, part))):
                imports += block.moved(part, "")
            elif not block.bound(part) <= old.bound(known):
                if not old.bound(known) <= block.bound(part):
                    return None
                edits.append(_replacement(block, part, old, known, []))
    if last is None or not has_namesake(block, old):
        return None
    if unplaced:
        gap = old.gap(last)
        edits.append(_insertion(last.stop, gap + _joined(block, unplaced, last)[: -len(gap)]))
    if imports:
        edits.insert(0, _imports(imports, old))
    return tuple(edits)


def _peers(block: Listing, old: Listing) -> list[Part]:
    """Return what the block's parts may replace: the file's own, or its classes' methods."""
    top = old.parts()
    return [method for part in top for method in old.body(part)] if block.holds_methods else top


def _members(lines: Listing, part: Part) -> set[str]:
    return {member.name for member in lines.body(part) if member.kind == "definition"}


def _replacement(
    block: Listing, part: Part, old: Listing, peer: Part, above: list[str]
) -> ProposedEdit:
    new = block.moved(part, peer.indent)
    # Decorators are often not repeated. Where nothing else differs, dropping them is the edit.
    if part.start == part.head and new != list(old[peer.head : peer.stop]):
        new = [*old[peer.start : peer.head], *new]
    removed = (Line("-", text) for text in old[peer.start : peer.stop])
    return ProposedEdit((*removed, *(Line("+", text) for text in (*above, *new))), peer.start)


def _imports(lines: list[str], old: Listing) -> ProposedEdit:
    """Add imports after the file's first ones, or else below its docstring."""
    at = 0
    for part in old.parts():
        is_docstring = not at and old[part.head].lstrip("ru").startswith(("'", '"'))
        if part.kind != "import" and not is_docstring:
            return _insertion(at, lines) if at else _insertion(part.start, lines + old.gap(part))
        at = part.stop
    return _insertion(at, lines)


def _insertion(at: int, lines: list[str]) -> ProposedEdit:
    return ProposedEdit(tuple(Line("+", text) for text in lines), at)


def _joined(block: Listing, parts: list[Part], beside: Part) -> list[str]:
    return [line for x in parts for line in (*block.moved(x, beside.indent), *block.gap(beside))]


def _text(lines: Listing, part: Part) -> str:
    return "\n".join(line.strip() for line in lines[part.start : part.stop] if line.strip())
