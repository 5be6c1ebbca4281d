"""A folder as the model sees it: two levels deep, with sizes."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from memories.notes.listing import Child
from memories.tool.files import Files
from memories.tool.text import VIEW_CHARS

MAX_INNER = 100  # A folder inside the viewed one shows a count if it has more entries.
MAX_OUTER = 500  # If the viewed folder has more entries, each folder in it shows a count.


def tree(files: Files, folder: str) -> Iterable[str]:
    """The listing's lines. Those of a long listing are read only as they are needed."""
    children = files.children(folder)
    first = list(islice(children, MAX_OUTER + 1))
    if len(first) > MAX_OUTER:
        return chain([line(files.size(folder), folder)], one_level(folder, chain(first, children)))
    lines = [line(sum(child.size for child in first), folder)]
    room = VIEW_CHARS * 0.9
    for text in two_levels(files, folder, first):
        if (room := room - len(text) - 1) < 0:
            return [lines[0], *one_level(folder, first)]
        lines.append(text)
    return lines


def one_level(folder: str, children: Iterable[Child]) -> Iterator[str]:
    return (summary(folder, child) for child in children if is_shown(child))


def two_levels(files: Files, folder: str, children: Iterable[Child]) -> Iterator[str]:
    for child in filter(is_shown, children):
        path = f"{folder}/{child.name}"
        if child.notes > MAX_INNER and files.has_more_children(path, MAX_INNER):
            yield summary(folder, child)
            continue
        yield line(child.size, path)
        inner = filter(is_shown, files.children(path)) if child.is_folder else ()
        yield from (line(each.size, path + each.name) for each in inner)


def summary(folder: str, child: Child) -> str:
    text = line(child.size, f"{folder}/{child.name}")
    if child.is_folder and child.notes:
        text += f" ({child.notes} file{'s' * (child.notes != 1)}; view this folder to list them)"
    return text


def is_shown(child: Child) -> bool:
    return not child.name.startswith(".") and child.name != "node_modules/"


def line(size: int, path: str) -> str:
    for unit, scale in (("G", 1024**3), ("M", 1024**2), ("K", 1024)):
        if size >= scale:
            return f"{size / scale:.1f}{unit}\t{path}"
    return f"{size}B\t{path}"
