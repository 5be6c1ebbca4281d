"""The six commands of Claude's `memory_20250818` tool."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from longmemory.core.errors import Conflict, Invalid, NotFound, Refused
from longmemory.core.http.serializers import validated
from longmemory.tenants.actors import Actor
from memories.notes.copies import correct_memory
from memories.notes.folders import check_movable, finish, settled, start_change
from memories.notes.services import Draft, change_note, create_notes, redraft
from memories.tool import text
from memories.tool.errors import ToolError
from memories.tool.files import Files
from memories.tool.serializers import ToolInput
from memories.tool.tree import tree
from stores.models import FolderChange, Mount


def use_memory_tool(
    *, actor: Actor, owner_name: str, mounts: Sequence[Mount] | None, given: Mapping[str, Any]
) -> dict[str, Any]:
    """Run a `tool_use` block's raw input, and answer as `ToolResult`.

    `mounts` is None for a call that asks for no shared stores.
    The model's mistakes are results for it to read. Only the caller's own are raised.
    """
    if given.get("command") != "view":
        actor.check_may_write()
    files = Files(actor, owner_name, mounts or (), expects_mounts=mounts is not None)
    try:
        fields = validated(ToolInput, given)
        return {"content": COMMANDS[fields.pop("command")](files, **fields), "is_error": False}
    except ToolError as error:
        return {"content": str(error), "is_error": True}
    except (Invalid, Refused, Conflict, NotFound) as error:
        return {"content": f"Error: {error}", "is_error": True}


def view(files: Files, path: str, view_range: Sequence[int] = ()) -> str:
    folder = path.removesuffix("/")
    with settled(*files.places_below(path)):
        place = files.place(path)
        if place and (note := place.note()):
            heading = f"Here's the content of {path} with line numbers:"
            return text.show(heading, text.numbered(note.content), view_range)
        if files.locate(path)[1] and not (place and place.exists()):
            raise ToolError(f"The path {path} does not exist. Please provide a valid path.")
        heading = (
            f"Here're the files and directories up to 2 levels deep in {path}, "
            "excluding hidden items and node_modules:"
        )
        return text.show(heading, tree(files, folder), view_range)


def create(files: Files, path: str, file_text: str) -> str:
    if path.endswith("/"):
        raise Invalid('A file\'s path does not end with "/". A folder is made with its first file.')
    inner, seen = files.peek(path)
    draft = redraft(seen, file_text) if seen else Draft(inner, file_text)
    with files.changing(path) as (place,):
        if note := place.note():
            change_note(actor=files.actor, note=note, content=file_text, draft=draft)
        else:
            create_notes(actor=files.actor, store=place.store, drafts=[draft])
    return f"File created successfully at: {path}"


def str_replace(files: Files, path: str, old_str: str, new_str: str = "") -> str:
    replace = partial(text.replace, old=old_str, new=new_str, path=path)
    absent = ToolError(f"Error: The path {path} does not exist. Please provide a valid path.")
    content, around = replace(edit(files, path, lambda old: replace(old)[0], absent))
    return text.show("The memory file has been edited.", text.numbered(content), around)


def insert(files: Files, path: str, insert_line: int, insert_text: str) -> str:
    edit(files, path, lambda old: text.insert(old, insert_line, insert_text), missing(path))
    return f"The file {path} has been edited."


def edit(files: Files, path: str, revise: Callable[[str], str], absent: ToolError) -> str:
    """Revise a file's text, and return the text that it had."""
    _, seen = files.peek(path)
    draft = redraft(seen, revise(seen.content)) if seen else None
    with files.changing(path) as (place,):
        if not (note := place.note()):
            raise absent
        content = revise(note.content)  # Anew: another edit may have come first.
        if note.dated and place.store.owner_id:  # A saved memory, which may have copies.
            correct_memory(actor=files.actor, note=note, content=content, draft=draft)
        else:
            change_note(actor=files.actor, note=note, content=content, draft=draft)
    return note.content


def delete(files: Files, path: str) -> str:
    files.peek(path)
    with files.changing(path) as (place,):
        if not place.exists():
            raise missing(path)
        change = start_change(actor=files.actor, store=place.store, old=place.path)
    complete(change, path)
    return f"Successfully deleted {path}"


def rename(files: Files, old_path: str, new_path: str) -> str:
    (old_inner, _), (new_inner, _) = files.peek(old_path), files.peek(new_path)
    if source := files.place(old_path):
        check_movable(source.store, old_inner, new_inner)
    with files.changing(old_path, new_path) as (old, new):
        if not old.exists():
            raise missing(old_path)
        if new.exists():
            raise ToolError(f"Error: The destination {new_path} already exists")
        change = start_change(
            actor=files.actor, store=old.store, old=old.path, target=new.store, new=new.path
        )
    complete(change, old_path)
    return f"Successfully renamed {old_path} to {new_path}"


def complete(change: FolderChange, path: str) -> None:
    if stayed := finish(change):
        raise Conflict(
            f"Another write got in the way, so {path} still has {stayed} of its files. "
            "The command is done for the rest."
        )


def missing(path: str) -> ToolError:
    return ToolError(f"Error: The path {path} does not exist")


HANDLERS: list[Callable[..., str]] = [view, create, str_replace, insert, delete, rename]
COMMANDS = {handler.__name__: handler for handler in HANDLERS}
