"""What the pages that aren't a ModelAdmin's share: their routes, paging and forms."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from django import db, forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from rest_framework.request import Request

from longmemory.core.errors import DomainError, Unavailable
from longmemory.core.faults import explain
from longmemory.core.http.pagination import KeysetPagination

View = TypeVar("View", bound=Callable[..., Any])

PAGES: list[tuple[str, Callable[..., Any], str]] = []


class Link(NamedTuple):
    text: str
    url: str


class Page(NamedTuple):
    rows: list[Any]
    next: str | None


def route(pattern: str, name: str) -> Callable[[View], View]:
    """Serve a view under /admin/, to staff only. It is to a page what `admin.register` is."""

    def register(view: View) -> View:
        PAGES.append((pattern, view, name))
        return view

    return register


def url(name: str, *args: Any, **query: Any) -> str:
    return reverse(f"admin:{name}", args=args, query={k: v for k, v in query.items() if v})


def render(
    request: HttpRequest, template: str, status: int = 200, /, **context: Any
) -> HttpResponse:
    context = admin.site.each_context(request) | context
    return TemplateResponse(request, f"console/{template}.html", context, status=status)


def paged(request: HttpRequest, rows: QuerySet[Any], size: int = 20) -> Page:
    paginator = KeysetPagination()
    paginator.default_limit = size
    return Page(paginator.paginate_queryset(rows, Request(request)), paginator.next_page)


def way_back(request: HttpRequest, default: str) -> str:
    """The page that led here, with its search and its place in the list."""
    given = request.GET.get("next", "")
    is_ours = given.startswith(url("index")) and url_has_allowed_host_and_scheme(given, None)
    return given if is_ours else default


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


@contextmanager
def explaining() -> Iterator[None]:
    """Turn a fault with a known cause, such as a full disk, into a domain error."""
    try:
        yield
    except (OSError, db.Error) as error:
        if cause := explain(error):
            raise Unavailable(cause) from error
        raise


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a service's refusal in the form, at the field that it names if the form has it."""
    try:
        with explaining():
            yield
    except DomainError as error:
        form.add_error(error.field if error.field in form.fields else None, error.message)


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    perform: Callable[[dict[str, Any]], Any],
    *,
    back: str,
    done: str = "",
    template: str = "form",
    **context: Any,
) -> HttpResponse:
    """Show a form, and give its valid data to `perform`, which may return a response.

    `done` goes into a cookie, where no erasure reaches, so it must hold no user's text.
    """
    back = way_back(request, back)
    if form.is_valid():
        with errors_on(form):
            result = perform(form.cleaned_data)
            messages.success(request, done)
            return result if isinstance(result, HttpResponse) else HttpResponseRedirect(back)
    return render(request, template, form=form, back=back, **context)


def confirm(
    request: HttpRequest, perform: Callable[[], Any], *, affected: Sequence[str], **options: Any
) -> HttpResponse:
    """Say what an action will touch, and ask first."""
    form = forms.Form(request.POST if "post" in request.POST else None)
    return form_page(request, form, lambda data: perform(), affected=affected, **options)


def counted(number: int | None, noun: str, plural: str = "") -> str:
    return f"{number or 0:,} {noun if number == 1 else plural or noun + 's'}"
