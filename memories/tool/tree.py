"""A folder as the model sees it: two levels deep, with sizes."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from memories.tool.text import VIEW_CHARS

MAX_ENTRIES = 100  # A folder inside the viewed one shows a count if it has more.


@dataclass
class Branch:
    """A file or a folder directly in the viewed folder."""

    size: int = 0
    files: int = 0
    entries: dict[str, int] = field(default_factory=dict)


def tree(folder: str, sizes: Iterable[tuple[str, int]], mounts: Iterable[str] = ()) -> list[str]:
    """The listing's lines, from the size of each file by its path relative to the folder."""
    branches = {f"{name}/": Branch() for name in mounts}
    for path, size in sizes:
        name, slash, rest = path.partition("/")
        if (branch := branches.get(name + slash)) is None:
            branch = branches[name + slash] = Branch()
        branch.size += size
        if rest:
            entry = rest[: rest.find("/") + 1 or None]
            branch.entries[entry] = branch.entries.get(entry, 0) + size
            branch.files += 1
    lines = draw(folder, branches, MAX_ENTRIES)
    return lines if len("\n".join(lines)) < VIEW_CHARS * 0.9 else draw(folder, branches, 0)


def draw(folder: str, branches: dict[str, Branch], max_entries: int) -> list[str]:
    lines = [line(sum(branch.size for branch in branches.values()), folder)]
    for name in filter(is_shown, sorted(branches)):
        branch, path = branches[name], f"{folder}/{name}"
        if len(branch.entries) > max_entries:
            count = f"{branch.files} file{'s' * (branch.files != 1)}"
            lines.append(f"{line(branch.size, path)} ({count}; view this folder to list them)")
        else:
            lines.append(line(branch.size, path))
            lines += [line(size, path + e) for e, size in branch.entries.items() if is_shown(e)]
    return lines


def is_shown(name: str) -> bool:
    return not name.startswith(".") and name != "node_modules/"


def line(size: int, path: str) -> str:
    for unit, scale in (("G", 1024**3), ("M", 1024**2), ("K", 1024)):
        if size >= scale:
            return f"{size / scale:.1f}{unit}\t{path}"
    return f"{size}B\t{path}"
