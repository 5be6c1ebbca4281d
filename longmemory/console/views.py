"""What pages share: rendering, paging, and dialogs that hand a form to a service."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from django import db, forms
from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.request import Request

from longmemory.core.errors import DomainError, Invalid, Unavailable
from longmemory.core.faults import explain
from longmemory.core.http.pagination import KeysetPagination

F = TypeVar("F", bound=forms.BaseForm)
M = TypeVar("M", bound=Model)

MOST_AT_ONCE = 200
NAMES_A_FIELD = re.compile(r"(?:[\w\[\]]+\.)*(\w+)(?:\[\d+\])?: (.+)", re.DOTALL)


class Link(NamedTuple):
    text: str
    url: str


class Page(NamedTuple):
    rows: list[Any]
    next: str | None


def url(name: str, *args: Any, **query: Any) -> str:
    return reverse(f"admin:{name}", args=args, query={k: v for k, v in query.items() if v})


def render(request: HttpRequest, template: str, **context: Any) -> TemplateResponse:
    context = admin.site.each_context(request) | context
    return TemplateResponse(request, f"console/{template}.html", context)


def paged(request: HttpRequest, rows: QuerySet[Any], size: int = 30) -> Page:
    paginator = KeysetPagination()
    paginator.default_limit = size
    return Page(paginator.paginate_queryset(rows, Request(request)), paginator.next_page)


def way_back(request: HttpRequest, default: str) -> str:
    given = request.GET.get("next", "")
    is_ours = given.startswith(url("index")) and url_has_allowed_host_and_scheme(given, None)
    return given if is_ours else default


def bind(request: HttpRequest, kind: type[F], /, **options: Any) -> F:
    data = request.POST if request.method == "POST" else None
    return kind(data=data, label_suffix="", **options)


@contextmanager
def explaining() -> Iterator[None]:
    """Make a fault with a known cause, such as a full disk, a refusal like any other."""
    try:
        yield
    except (OSError, db.Error) as error:
        if cause := explain(error):
            raise Unavailable(cause) from error
        raise


def add_form_error(form: forms.BaseForm, error: DomainError) -> None:
    """Show a refusal at the field that it names, if the form has it."""
    named = NAMES_A_FIELD.fullmatch(error.message)
    if named and named[1] in form.fields:
        form.add_error(named[1], named[2])
    else:
        form.add_error(None, error.message)


def dialog(
    request: HttpRequest,
    form: forms.BaseForm,
    perform: Callable[[dict[str, Any]], Any],
    *,
    back: str,
    done: str = "",
    template: str = "dialog",
    **context: Any,
) -> HttpResponse:
    """Show a form, and give its valid data to `perform`, which may return a response.

    `done` goes into a cookie, where no erasure reaches, so it must hold no user's text.
    """
    if form.is_valid():
        try:
            with explaining():
                result = perform(form.cleaned_data)
        except DomainError as error:
            add_form_error(form, error)
        else:
            if done:
                messages.success(request, done)
            return result if isinstance(result, HttpResponse) else HttpResponseRedirect(back)
    return render(request, template, form=form, back=back, **context)


def confirm(
    request: HttpRequest, perform: Callable[[], Any], *, affected: Sequence[str], **options: Any
) -> HttpResponse:
    """Say what an action that can't be undone will touch, and ask first."""
    form = forms.Form(request.POST if "confirmed" in request.POST else None)
    return dialog(request, form, lambda data: perform(), affected=affected, **options)


def confirm_each(
    request: HttpRequest,
    rows: QuerySet[M],
    perform: Callable[[M], Any],
    describe: Callable[[M], str],
    **options: Any,
) -> HttpResponse:
    """`confirm` for one row or for a list's selection. It acts only on the rows that it showed."""
    chosen = list(rows[: MOST_AT_ONCE + 1])
    if not 0 < len(chosen) <= MOST_AT_ONCE:
        raise Invalid(f"Select from 1 to {MOST_AT_ONCE} rows at a time.")

    def perform_all() -> None:
        for row in chosen:
            perform(row)

    affected = [describe(row) for row in chosen]
    cancel = way_back(request, options["back"])
    return confirm(
        request, perform_all, affected=affected, selected=chosen, cancel=cancel, **options
    )


def counted(number: int | None, noun: str, plural: str = "") -> str:
    return f"{number or 0:,} {noun if number == 1 else plural or noun + 's'}"
