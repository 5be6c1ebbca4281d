"""Which workers and tasks have which stores."""

from typing import Any

from django import forms
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.forms import EditForm, Prose, checked, choices
from longmemory.console.lookups import trimmed
from longmemory.console.owners import USER, get_owner, render_tab
from longmemory.console.templatetags.console import stamp
from longmemory.console.views import (
    confirm,
    counted,
    form_page,
    paged,
    posted,
    route,
    url,
    way_back,
)
from longmemory.tenants.models import Access, Owner
from longmemory.tenants.serializers import OwnerRequest
from stores import tasks
from stores.admin.stores import crumbs, get_store, render_in
from stores.models import Attachment, Mount, Store
from stores.serializers import StoreResource

WORKERS = "stores/<int:pk>/workers/"
WORKER = f"{WORKERS}<int:owner_pk>/"
TASKS_SHOWN = 20


class GrantForm(EditForm):
    access = forms.ChoiceField(choices=choices(*Access.values))
    instructions = Prose(required=False, help_text="Tells the worker how to use the store.")


class AttachmentForm(GrantForm):
    user_id = forms.CharField(
        label="Worker",
        strip=False,
        widget=forms.TextInput({"list": "users"}),
        help_text="Its user id. A new one is added.",
    )
    field_order = ["user_id"]


class TaskAccessForm(forms.Form):
    change = forms.ChoiceField(
        label="These tasks should",
        choices=[("end", "Lose the store"), ("read_only", "Only read it")],
    )


@route(WORKERS, "workers")
def workers(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)
    attached = store.attachments.values("owner")
    mounted = store.mounts.values("task__owner")
    owners = store.tenant.owners.filter(Q(pk__in=attached) | Q(pk__in=mounted))
    page = paged(request, owners.order_by("name"))
    return render_in(request, store, "workers", page=page, rows=grants([store], page.rows))


@route(f"{USER}stores/", "user_stores")
def of_user(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    mounted = Mount.objects.filter(task__owner=owner).values("store")
    stores = Store.objects.filter(Q(pk__in=owner.attachments.values("store")) | Q(pk__in=mounted))
    page = paged(request, stores.order_by("id"))
    return render_tab(request, owner, "stores", page=page, rows=grants(page.rows, [owner]))


def grants(stores: list[Store], owners: list[Owner]) -> list[dict[str, Any]]:
    """For each store and worker: their attachment, and how many of its tasks have the store."""
    rows = {(s.pk, o.pk): dict[str, Any](store=s, owner=o) for s in stores for o in owners}
    for attachment in Attachment.objects.filter(store__in=stores, owner__in=owners):
        rows[attachment.store_id, attachment.owner_id]["attachment"] = attachment
    mounts = Mount.objects.filter(store__in=stores, task__owner__in=owners).order_by()
    writers = Count("pk", filter=Q(access=Access.READ_WRITE))
    for store, owner, *counts in mounts.values_list("store", "task__owner").annotate(
        all=Count("pk"), writers=writers
    ):
        rows[store, owner]["tasks"], rows[store, owner]["writers"] = counts
    return list(rows.values())


def grant(request: HttpRequest, store: Store, name: str, **terms: str) -> HttpResponse | None:
    checked(StoreResource, {"type": "memory_store", "memory_store_id": store.public_id, **terms})
    actor = acting(request, store.tenant_id)
    tasks.attach_store(actor=actor, owner_name=name, store=store, **terms)
    if terms["access"] == Access.READ_ONLY:
        return ask_about_tasks(request, store, name, "read_only", access=Access.READ_WRITE)
    return None


def ask_about_tasks(
    request: HttpRequest, store: Store, name: str, change: str, **having: str
) -> HttpResponse | None:
    """A task keeps what it was given, so taking less from its worker doesn't reach it."""
    if mount := tasks.task_mounts(store, name).filter(**having).first():
        query = {"change": change, "next": way_back(request, "")}
        return HttpResponseRedirect(url("task_access", store.pk, mount.task.owner_id, **query))
    return None


def leading_back(store: Store) -> dict[str, Any]:
    return {"crumbs": crumbs(store), "back": url("workers", store.pk)}


@route(f"{WORKERS}attach/", "attach")
def attach(request: HttpRequest, pk: int) -> HttpResponse:
    store = get_store(request, pk)

    def perform(data: dict[str, Any]) -> HttpResponse | None:
        given = {"user_id": trimmed(data.pop("user_id"), store.tenant.owners.all())}
        terms = {name: value for name, value in data.items() if value}  # Empty keeps instructions.
        return grant(request, store, checked(OwnerRequest, given)["user_id"], **terms)

    return form_page(
        request,
        AttachmentForm(posted(request)),
        perform,
        title="Attach to a worker",
        about="Its new tasks get this store, unless they name their own.",
        button="Attach",
        suggest_in=store.tenant.public_id,
        done="The store is attached.",
        **leading_back(store),
    )


@route(WORKER, "change_attachment")
def change(request: HttpRequest, pk: int, owner_pk: int) -> HttpResponse:
    store = get_store(request, pk)
    attachment = get_object_or_404(store.attachments, owner=owner_pk)
    form = GrantForm(posted(request), initial=forms.model_to_dict(attachment))
    name, kept = attachment.owner.name, {"access": attachment.access}
    return form_page(
        request,
        form,
        lambda data: grant(request, store, name, **kept | form.changes()),
        title=f"Access of {name}",
        done="Saved, for the worker's new tasks.",
        **leading_back(store),
    )


@route(f"{WORKER}detach/", "detach")
def detach(request: HttpRequest, pk: int, owner_pk: int) -> HttpResponse:
    store = get_store(request, pk)
    attachment = get_object_or_404(store.attachments, owner=owner_pk)
    name = attachment.owner.name

    def perform() -> HttpResponse | None:
        tasks.detach_store(actor=acting(request, store.tenant_id), owner_name=name, store=store)
        return ask_about_tasks(request, store, name, "end")

    return confirm(
        request,
        perform,
        title="Detach this store?",
        about="The worker's new tasks won't get it, and these instructions are removed.",
        affected=[f"{name}\n{attachment.instructions}"],
        button="Detach",
        done="Detached, for the worker's new tasks.",
        **leading_back(store),
    )


@route(f"{WORKER}tasks/", "task_access")
def task_access(request: HttpRequest, pk: int, owner_pk: int) -> HttpResponse:
    store = get_store(request, pk)
    name = get_object_or_404(store.tenant.owners, pk=owner_pk).name
    actor, mounts = acting(request, store.tenant_id), tasks.task_mounts(store, name)
    return form_page(
        request,
        TaskAccessForm(posted(request), initial=request.GET.dict()),
        lambda data: tasks.end_task_access(
            actor=actor, store=store, owner_name=name, read_only=data["change"] == "read_only"
        ),
        title=f"{counted(mounts.count(), 'task')} of {name} can still use this store",
        about="A task keeps the access that it was given. The newest are listed.",
        affected=[
            f"{m.task.public_id} · {m.get_access_display().lower()} · {stamp(m.task.created_at)}"
            for m in mounts[:TASKS_SHOWN]
        ],
        button="Apply",
        done="The tasks' access is changed.",
        **leading_back(store),
    )
