"""Taking a version, or every version that holds a text, out of history."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console import diffs
from longmemory.console.access import acting, visible
from longmemory.console.forms import InTenant, Prose
from longmemory.console.views import confirm, counted, errors_on, posted, render, route, url
from memories.admin.history import VERSION, get_version, summary, version_before
from memories.notes.redaction import redact_containing, redact_version
from stores.admin.stores import crumbs
from stores.models import SavedPassword
from stores.passwords import value_of
from stores.texts import count_holders

NOTES_SHOWN = 50


class TextForm(InTenant):
    text = Prose(label="Text to remove", rows=2, help_text="Exactly as written, such as a secret.")


@route(f"{VERSION}redact/", "redact")
def one_version(request: HttpRequest, version_id: str) -> HttpResponse:
    version = get_version(request, version_id)
    others = version.store.versions.filter(note_id=version.note_id, content__isnull=False)
    kept = counted(others.exclude(pk=version.pk).count(), "other version")
    return confirm(
        request,
        lambda: redact_version(actor=acting(request, version.store.tenant_id), version=version),
        template="store/redact",
        title="Redact this version?",
        about="Its text and path are wiped for good. Who wrote it and when stays on record.",
        affected=summary(version),
        version=version,
        kept=kept,
        button="Redact",
        crumbs=crumbs(version.store),
        back=url("note_history", version.store_id, version.note_id, version=version_id),
        done=f"This version is redacted. The text of {kept} of the note is still kept.",
    )


@route("redact/", "redact_text")
def by_text(request: HttpRequest) -> HttpResponse:
    """The text comes in a POST, so that it is in no address."""
    form = TextForm(request, data=posted(request), initial=suggestion(request))
    found = {}
    if form.is_valid():
        with errors_on(form):
            found = sweep(
                request, form.cleaned_data["tenant"].pk, form.cleaned_data["text"].strip()
            )
    return render(request, "redact", title="Redact a text", form=form, **found)


def suggestion(request: HttpRequest) -> dict[str, str]:
    """From a version's page: the longest text that it struck out."""
    if "version" not in request.GET:
        return {}
    version = get_version(request, request.GET["version"].replace("\0", ""))
    spans = diffs.changes(getattr(version_before(version), "content", ""), version.content)
    removed = [span.text.strip() for span in spans if span.kind == "removed"]
    return {"tenant": version.store.tenant.public_id, "text": max(removed, key=len, default="")}


@route("passwords/<int:pk>/holders/", "password_holders")
def by_password(request: HttpRequest, pk: int) -> HttpResponse:
    password = get_object_or_404(visible(request, SavedPassword), pk=pk)
    found = sweep(request, password.tenant_id, value_of(password))
    others = {kind: n for kind, n in count_holders(password).items() if n}
    elsewhere = {kind: n for kind, n in others.items() if kind not in ("notes", "versions")}
    title = f"What holds “{password.name}”"
    return render(request, "redact", title=title, elsewhere=elsewhere, **found)


def sweep(request: HttpRequest, tenant_id: int, text: str) -> dict[str, Any]:
    """Count the past versions that hold the text, and redact them if that was confirmed."""
    is_confirmed = "post" in request.POST
    actor = acting(request, tenant_id)
    steps = list(redact_containing(actor=actor, text=text, dry_run=not is_confirmed))
    live = [note for step in steps for note in step.live]
    return {
        "searched": True,
        "redacted" if is_confirmed else "past": sum(step.redacted for step in steps),
        "live": live[:NOTES_SHOWN],
        "live_count": len(live),
    }
