"""Writing, editing and deleting a note."""

from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.diffs import with_unix_endings
from longmemory.console.forms import EditForm, Prose, TimeInput
from longmemory.console.views import confirm, form_page, posted, route, url, way_back
from longmemory.core import clock
from longmemory.core.errors import Conflict, NotFound
from longmemory.tenants.actors import Actor
from memories.admin.browser import NOTE
from memories.models import Note
from memories.notes.copies import correct_memory
from memories.notes.errors import PreconditionFailed
from memories.notes.services import Draft, change_note, create_notes, delete_note
from stores.admin.stores import crumbs, get_store
from stores.models import Store

TIMES = ("occurred_at", "expires_at")


class NoteForm(EditForm):
    sha256 = forms.CharField(required=False, widget=forms.HiddenInput)  # Empty for a new note.
    content = Prose(label="Text", rows=14, required=False, help_text="Markdown.")
    path = forms.CharField(strip=False, help_text="Such as /policies/refunds.md.")
    occurred_at = forms.DateTimeField(label="Dated (UTC)", required=False, widget=TimeInput)
    expires_at = forms.DateTimeField(label="Leaves search (UTC)", required=False, widget=TimeInput)
    pinned = forms.BooleanField(label="Pin it, so that it is in every search", required=False)

    overtaken: tuple[str, str] | None = None  # The text that they saw, and what it has become.

    def clean_path(self) -> str:
        """Trim each part, except those that the note's path or its folder already had."""
        known = (self.data.get("initial-path") or "").split("/")
        parts = self.cleaned_data["path"].split("/")
        return "/".join(part if part in known else part.strip() for part in parts)

    def given(self, names: list[str]) -> dict[str, Any]:
        values = {name: self.cleaned_data[name] for name in names if name != "sha256"}
        values |= {
            name: clock.parse(values[name].isoformat()) for name in TIMES if values.get(name)
        }
        return {name: value for name, value in values.items() if value or name != "occurred_at"}

    def start_from(self, note: Note | None) -> None:
        """Keep what was typed, and make the next save one on top of the note as it is now."""
        seen, now = self.data.get("initial-content") or "", note.content if note else ""
        if note:
            self.overtaken = (with_unix_endings(seen), with_unix_endings(now))
        typed = {name: self.data.get(name) for name in self.data}
        self.data = typed | {"sha256": note.sha256 if note else "", "initial-content": now}


def to_minute(moment: datetime | None) -> datetime | None:
    return moment and moment.replace(second=0, microsecond=0)


def create(actor: Actor, store: Store, form: NoteForm) -> Note:
    details: Any = form.given(list(form.fields))
    draft = Draft(details.pop("path"), details.pop("content"), details)
    return create_notes(actor=actor, store=store, drafts=[draft])[0]


def update(actor: Actor, note: Note, form: NoteForm) -> Note:
    changes = form.given(form.changed_data)
    if "content" in changes:
        changes["expected_sha256"] = form.cleaned_data["sha256"]
        if "\r\n" in note.content:
            changes["content"] = changes["content"].replace("\n", "\r\n")
    change = correct_memory if note.store.owner_id else change_note
    return change(actor=actor, note=note, **changes)


def save(actor: Actor, store: Store, note_id: str, form: NoteForm) -> Note:
    if not form.cleaned_data["sha256"]:
        return create(actor, store, form)
    notes = store.notes.filter(public_id=note_id)
    try:
        return update(actor, notes.get(), form)
    except (PreconditionFailed, NotFound, Note.DoesNotExist):
        form.start_from(now := notes.first())
        raise Conflict(
            "Someone changed this note while you were editing. Your text is below, unsaved. "
            "Work their change into it and save again; their version stays in history."
            if now
            else "Someone deleted this note while you were editing. Save again to keep yours."
        ) from None


@route("stores/<int:pk>/notes/add/", "add_note")
@route(f"{NOTE}edit/", "edit_note")
def edit(request: HttpRequest, pk: int, note_id: str = "") -> HttpResponse:
    store = get_store(request, pk)
    initial: dict[str, Any] = {"path": request.GET.get("folder", "/")}
    if note_id and request.method != "POST":
        initial = forms.model_to_dict(get_object_or_404(store.notes, public_id=note_id))
        initial |= {name: to_minute(initial[name]) for name in TIMES}
    form = NoteForm(data=posted(request), initial=initial)

    def perform(data: dict[str, Any]) -> HttpResponse:
        note = save(acting(request, store.tenant_id), store, note_id, form)
        return HttpResponseRedirect(way_back(request, url("note", pk, note.public_id)))

    return form_page(
        request,
        form,
        perform,
        template="store/editor",
        title="Edit a note" if note_id else "New note",
        crumbs=crumbs(store),
        back=url("note", pk, note_id) if note_id else url("store", pk),
        done="The note is saved.",
    )


@route(f"{NOTE}delete/", "delete_note")
def delete(request: HttpRequest, pk: int, note_id: str) -> HttpResponse:
    store = get_store(request, pk)
    note = get_object_or_404(store.notes, public_id=note_id)
    return confirm(
        request,
        lambda: delete_note(actor=acting(request, store.tenant_id), note=note),
        title="Delete this note?",
        about="It leaves the store and search. Its history stays, and can bring it back.",
        affected=[note.path],
        button="Delete",
        crumbs=crumbs(store),
        back=url("note", pk, note_id),
        done="The note is deleted.",
    )
