"""Decides what a reply's code blocks do: write a file, replace definitions, or only illustrate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rubric.change.roles import is_test_path
from rubric.model.tree import Tree
from rubric.sources.conversions import as_typescript, is_conversion
from rubric.sources.patches import namesakes
from rubric.sources.patches.blocks import TYPESCRIPT, Block, is_fragment
from rubric.sources.patches.edits import FileEdit, adding
from rubric.sources.patches.labels import Label, announces_content, label_in_comment, orders_edit
from rubric.sources.patches.listings import Listing, listing_of
from rubric.sources.patches.paths import lookalike, normalised

_NO_PATH = "the code block has no path; put the file's path on the line above it, or give a diff"


def block_edits(
    blocks: Sequence[Block],
    others: Sequence[FileEdit],
    tree: Tree,
    repairs: list[str],
    *,
    single_file: bool,
) -> list[FileEdit]:
    """Return the edits that blocks make. `others` are the reply's edits in other formats."""
    only_file = next(iter(tree)) if len(tree) == 1 else None
    quotations = _Quotations(tree, only_file)
    code = [block for block in blocks if block.is_code]
    if not others:
        code = _with_homes(code, tree)
    code = [x for x in code if not ((others or not x.is_headed) and quotations.holds(x))]
    chosen = _named(code, others, tree)
    unnamed = [block for block in code if not block.label]
    if (
        only_file
        and not others
        and all(is_test_path(path) and path != only_file for path, _ in chosen)
    ):
        chosen += [(only_file, block) for block in unnamed if block.suits(only_file)]
    if unnamed and not (chosen or others):
        raise unnamed[0].error(_NO_PATH)
    if len(chosen) < len(code):
        repairs.append("took code blocks that are not whole files for illustrations")

    by_path: dict[str, dict[tuple[str, ...], Block]] = defaultdict(dict)
    for path, block in chosen:
        if not block.is_closed:
            raise block.error(f"the block for {path} never ends, so it may be cut short")
        if meant := _shortened_path(path, block, tree):
            raise block.error(f"{path} is not in the original; did it mean {meant}?")
        by_path[path][tuple(block.lines)] = block
    edits = []
    taken = {*by_path, *(normalised(name) for edit in others for name in edit.names)}
    for path, versions in by_path.items():
        old_path = only_file if only_file and single_file and not is_test_path(path) else path
        shown = list(versions.values())
        if (moved := _conversion(path, shown, tree, single_file)) and moved[0] not in taken - {
            path
        }:
            old_path, path = moved
            repairs.append(f"took {path} to replace {old_path}")
            edits.append(replace(_edit(path, shown, tree, old_path, repairs), names=(old_path,)))
            edits.append(FileEdit("rename", (old_path,), target=path))
        else:
            edits.append(_edit(path, shown, tree, old_path, repairs))
    return edits


def check_nothing_is_dropped(blocks: Sequence[Block], before: Tree, after: Tree) -> None:
    """Refuse a reply with a block that is meant as an edit, and that the result does not hold."""
    changed = [path for path in after.may_differ_at(before) if path in after]
    results = [_squeezed(after.lines(path)) for path in changed]
    quotations = _Quotations(before, None)
    for block in blocks:
        lines, path = _content(block, []), block.path
        if not block.is_code or any(_squeezed(lines) in result for result in results):
            continue
        if not path and announces_content(block.lead) and not block.is_elided:
            raise block.error(_NO_PATH)
        if path not in before or quotations.holds(block):
            continue
        old = before.lines(path)
        if path in changed:
            is_whole = not (block.is_elided or is_fragment(path, old, lines))
            if block.is_headed and is_whole and len(lines) * 10 > len(old) * 9:
                raise block.error(f"the block is not {path} as the reply's other edits leave it")
        elif orders_edit(block.lead) or _redefines(path, lines, old) or _is_like(lines, old):
            raise block.error(
                f"the code block may be an edit of {path}; put the path alone on the line above "
                "the whole file, or give a diff"
            )


def _redefines(path: str, lines: list[str], old: list[str]) -> bool:
    return namesakes.has_namesake(listing_of(path, lines), listing_of(path, old))


def _conversion(
    path: str, blocks: list[Block], tree: Tree, single_file: bool
) -> tuple[str, str] | None:
    """Return the old and new path of JavaScript that blocks rewrite. A block cannot delete."""
    if path in tree:
        is_typed = all(
            x.language in TYPESCRIPT and not (x.label and x.label.is_heading) for x in blocks
        )
        typed = as_typescript(path, is_jsx=blocks[0].language == "tsx")
        return (path, typed) if is_typed and typed != path and typed not in tree else None
    if single_file and not is_test_path(path):
        old = next(iter(tree))
        typed = as_typescript(old, is_jsx=path.endswith("x"))
        return (old, typed) if is_conversion(old, typed) and path.endswith(("ts", "tsx")) else None
    return next(((old, path) for old in tree if is_conversion(old, path)), None)


def _edit(
    path: str, blocks: list[Block], tree: Tree, old_path: str, repairs: list[str]
) -> FileEdit:
    old = listing_of(old_path, tree.lines(old_path))
    contents = [listing_of(old_path, _content(block, old)) for block in blocks]
    is_module = tree.is_code(old_path) and not tree.notebook(old_path)
    if is_module and all(
        _is_part(x, lines, old, old_path) for x, lines in zip(blocks, contents, strict=True)
    ):
        shown = listing_of(old_path, (line for lines in contents for line in lines))
        if edits := namesakes.replacements(shown, old):
            names = ", ".join(sorted(namesakes.defined_in(shown)))
            repairs.append(f"put {names} into {old_path}, and kept the rest of the file")
            return FileEdit("edit", (path,), edits)
    if len(blocks) > 1:
        raise blocks[0].error(f"{len(blocks)} code blocks could each be all of {path}")
    return FileEdit("overwrite", (path,), adding(contents[0]))


def _is_part(block: Block, lines: Listing, old: Listing, path: str) -> bool:
    if block.is_elided or (announces_content(block.lead) and "function" not in block.lead):
        return False
    return is_fragment(
        path if old.may_be_in(path) else "module.py", old, lines
    ) or namesakes.stands_for_a_part(lines, old, is_headed=block.is_headed)


def _with_homes(code: list[Block], tree: Tree) -> list[Block]:
    """Where no block names a module, give each the one that holds its namesakes."""
    if any(block.label and not is_test_path(block.path) for block in code):
        return code
    homes = {
        block.at: home
        for block in code
        if not block.label
        for listing in reversed(block.listings)
        if (home := namesakes.home_of(listing, tree))
    }
    homeless = (block for block in code if not block.label and block.at not in homes)
    listings = (x for block in homeless for x in block.listings or [listing_of("", block.lines)])
    names = (name for listing in listings for name in namesakes.defined_in(listing))
    # A block that defines something new has to go somewhere, and nothing says where.
    if not all(name.lower().startswith("test") for name in names):
        return code
    return [x._replace(label=Label(homes[x.at], False)) if x.at in homes else x for x in code]


def _named(code: list[Block], others: Sequence[FileEdit], tree: Tree) -> list[tuple[str, Block]]:
    edited = {normalised(name) for edit in others for name in edit.names}
    headed = {block.path for block in code if block.is_headed}
    chosen = []
    for block in code:
        if block.label and (path := block.path) not in edited:
            is_new = block.label.is_announced and path not in tree
            if block.is_headed or (path not in headed and (is_new or not others)):
                chosen.append((path, block))
    return chosen


def _is_like(block: list[str], old: list[str]) -> bool:
    lines = set(filter(None, block))
    return len(lines.intersection(old)) * 3 > len(lines)


def _shortened_path(path: str, block: Block, tree: Tree) -> str | None:
    """Return `shop/cart.py` for a block that calls it `cart.py`, which would make a second file."""
    if path in tree or (block.label and block.label.is_announced):
        return None
    if not (meant := lookalike(path, tree)) or (len(tree) == 1 and "/" not in meant):
        return None
    return meant if _is_like(block.lines, tree.lines(meant)) or not block.is_headed else None


def _content(block: Block, old: list[str]) -> list[str]:
    """Leave out a first line that only gives the path, unless the file has it too."""
    first = block.lines[:1]
    is_label = first and first != old[:1] and label_in_comment(first[0]) == block.label
    return block.lines[1:] if is_label and block.label else block.lines


class _Quotations:
    """Knows the blocks that only repeat a part of the original."""

    def __init__(self, tree: Tree, only_file: str | None) -> None:
        self._tree = tree
        self._only_file = only_file
        self._texts: dict[str, str] = {}

    def holds(self, block: Block) -> bool:
        path = block.path if block.path in self._tree else self._only_file
        if not path:
            return False
        if path not in self._texts:
            self._texts[path] = _squeezed(self._tree.lines(path))
        shown = _squeezed(_content(block, []))
        return bool(shown) and shown != self._texts[path] and shown in self._texts[path]


def _squeezed(lines: list[str]) -> str:
    return "".join(f"\n{line.strip()}\n" for line in lines if line.strip())
