"""Where a note may be. Case matters, and paths sort by code point."""

import unicodedata
from collections.abc import Sequence

from longmemory.core.characters import has_control
from longmemory.core.errors import Invalid
from stores.mounts import ROOT as ROOT

MAX_BYTES = 1024
TOO_LONG = f"A path is at most {MAX_BYTES:,} UTF-8 bytes."


def clean(path: str) -> str:
    """The path as it is kept, or `Invalid`."""
    if len(path) > 4 * MAX_BYTES or len((path := normal(path)).encode()) > MAX_BYTES:
        raise Invalid(TOO_LONG)
    if not path.startswith("/"):
        raise Invalid('A path starts with "/".')
    if {"", ".", ".."}.intersection(path[1:].split("/")):
        raise Invalid('A path has no empty, "." or ".." part, and does not end with "/".')
    if has_control(path, or_line_separator=True):
        raise Invalid("A path holds no control character.")
    return path


def normal(path: str) -> str:
    return unicodedata.normalize("NFC", path)


def topic_of(path: str) -> str:
    """A note's topic is its folder: `work` for `/work/a.md`."""
    return path[1:].rpartition("/")[0]


def folders_above(path: str) -> list[str]:
    return [path[:end] for end, letter in enumerate(path) if letter == "/" and end]


def inside(folder: str) -> tuple[str, str]:
    """The half-open range of the paths below a folder. LIKE would ignore case on SQLite."""
    return f"{folder}/", f"{folder}0"


def exactly(path: str) -> tuple[str, str]:
    """The half-open range that holds only this path: none has a letter below the space."""
    return path, f"{path} "


def past(entry: str) -> str:
    """The lowest path after a listing's entry: a note, or a folder that ends with "/"."""
    return (inside(entry[:-1]) if entry.endswith("/") else exactly(entry))[1]


def conflicting_ranges(path: str) -> list[tuple[str, str]]:
    """The ranges in which a note would clash with one at this path, as a file or as a folder."""
    return [exactly(path), inside(path), *map(exactly, folders_above(path))]


def overlap(one: str, other: str) -> bool:
    """Whether the paths are the same, or one is inside the other."""
    return f"{one}/".startswith(f"{other}/") or f"{other}/".startswith(f"{one}/")


def fit_together(wanted: Sequence[str]) -> bool:
    distinct = set(wanted)
    return len(distinct) == len(wanted) and all(
        map(distinct.isdisjoint, map(folders_above, wanted))
    )


def clean_topic(topic: str) -> str:
    return topic_of(clean(f"/{topic}/{'0' * 12}.md"))


def within_root(path: str) -> str:
    """The note that the save call and the memory tool mean by `/memories/...`."""
    if not path.startswith(f"{ROOT}/"):
        raise Invalid(f'Must be a path that starts with "{ROOT}/".')
    return clean(path.removeprefix(ROOT))
