"""Where a task sees its stores, and how a model is told of them."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING

from anyascii import anyascii
from django.utils.text import slugify

from longmemory.core.prompt import inline

if TYPE_CHECKING:
    from stores.models import Mount

ROOT = "/memories"  # Where the save call and the memory tool see an own store.
MOUNT_MARK = "@"  # Starts the name of a mount, to keep it apart from topics.
SLUG_LENGTH = 48
ACCESS_WORDS = {"read_write": "read and write", "read_only": "read only"}


def folder_names(store_name: str) -> Iterator[str]:
    """Names for a store's mount, best first."""
    slug = slugify(anyascii(store_name))[:SLUG_LENGTH].rstrip("-") or "store"
    yield f"{MOUNT_MARK}{slug}"
    yield from (f"{MOUNT_MARK}{slug}-{number}" for number in count(2))


def describe(mounts: Sequence["Mount"]) -> str:
    """Text for the worker's system prompt."""
    lines = [f"Your own memory is in {ROOT}. Use the memory tool to read and change it."]
    if mounts:
        lines.append("These folders in it are stores that you share with others:")
    for mount in mounts:
        lines.append(f"- {mount.path} ({ACCESS_WORDS[mount.access]}): {inline(mount.name)}")
        notes = {"About": inline(mount.description), "Instructions": inline(mount.instructions)}
        lines += [f"  {label}: {text}" for label, text in notes.items() if text]
    return "\n".join(lines)
