from typing import Any

from rest_framework.request import Request

from longmemory.core.errors import Invalid
from longmemory.core.http.pagination import KeysetPagination, read_cursor, read_limit, write_cursor
from memories.notes.api.serializers import NoteListQuery
from memories.notes.folders import settled, settled_store
from memories.notes.listing import list_folder
from stores.filters import from_anthropic_sdk

FULL_LIMIT = 20


class WholeStorePagination(KeysetPagination):
    """Pages the view's `store`, and never shows a folder half moved."""

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        with settled_store(view.store):
            return super().paginate_queryset(queryset, request)


class TextPagination(KeysetPagination):
    """Pages are shorter when they carry the texts."""

    def get_limit(self, request: Request) -> int:
        if request.query_params.get("view") != "full":
            return super().get_limit(request)
        limit = read_limit(request, FULL_LIMIT, self.max_limit)
        if limit > FULL_LIMIT and not from_anthropic_sdk(request):
            raise Invalid(f"With view=full the most is {FULL_LIMIT}.", field="limit")
        return min(limit, FULL_LIMIT)


class FolderPagination(TextPagination):
    """Pages a store's notes and folders by path."""

    default_limit = 100
    max_limit = 1000

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query, limit = view.query(NoteListQuery), self.get_limit(request)
        with settled((view.store.pk, query["path_prefix"].removesuffix("/"))):
            entries = list_folder(
                queryset,
                view.store.pk,
                query["path_prefix"],
                shallow=query["depth"] == "1",
                after=read_cursor(request) or "",
                count=limit + 1,
            )
        if len(entries) > limit:
            self.next_page = write_cursor(request, entries[limit - 1].path)
        return entries[:limit]
