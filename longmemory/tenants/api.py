"""Base views that know the caller and keep them inside their tenant."""

from hmac import compare_digest
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.viewsets import GenericViewSet

from longmemory.core import logs
from longmemory.core.errors import Forbidden, NotFound, Unauthenticated
from longmemory.core.http.api import ApiView
from longmemory.core.http.serializers import validated
from longmemory.core.ids import IdKind
from longmemory.tenants.actors import LOCAL_KEY_ID, Actor
from longmemory.tenants.keys import digest, holder_of
from longmemory.tenants.modes import is_keyed, local_tenant_id
from longmemory.tenants.rates import limit_rate
from longmemory.tenants.serializers import OwnerRequest


def presented_key(request: Request) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    bearer = token if scheme.lower() == "bearer" else ""
    return str(request.META.get("HTTP_X_API_KEY") or bearer).strip()


def local_actor(key: str) -> Actor:
    """A key is ignored, unless it is that of a tenant made since this server started."""
    actor = Actor(local_tenant_id(), LOCAL_KEY_ID)
    if key and (holder := holder_of(key)) and holder.actor.tenant_id != actor.tenant_id:
        raise Forbidden("This key is a tenant's. Restart the server with LM_ADMIN_KEY to use it.")
    return actor


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, Actor]:
        if not is_keyed():
            return None, local_actor(presented_key(request))
        if not (holder := holder_of(presented_key(request))):
            raise unauthenticated("The API key is missing, removed or not a key.")
        logs.caller.set(holder.actor.id)
        limit_rate(holder.actor.tenant_id, holder.rate_rps)
        return None, holder.actor


class AdminAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, None]:
        if not is_keyed():
            raise NotFound("Local mode has no tenants or keys. Set LM_ADMIN_KEY to use this route.")
        if not compare_digest(digest(presented_key(request)), digest(settings.CONFIG.admin_key)):
            raise unauthenticated("This route needs the admin key, LM_ADMIN_KEY.")
        logs.caller.set("admin")
        return None, None


def unauthenticated(cause: str) -> Unauthenticated:
    error = Unauthenticated(f"{cause} Send it in x-api-key or as Authorization: Bearer.")
    error.headers["WWW-Authenticate"] = "Bearer"
    return error


class KeyMayWrite(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if not view.only_reads:
            view.actor.check_may_write()
        return True


class TenantView(ApiView):
    authentication_classes = [KeyAuthentication]
    permission_classes = [KeyMayWrite]

    @property
    def actor(self) -> Actor:
        assert isinstance(self.request.auth, Actor)
        return self.request.auth

    def owner_in_query(self, kind: type[OwnerRequest] = OwnerRequest) -> Any:
        """The owner's name in `?user_id=` or `?owner_id=`."""
        given = self.request.query_params
        names = {field: given[field] for field in ("user_id", "owner_id") if field in given}
        return validated(kind, names)["user_id"]


class RowViewSet(ApiView, GenericViewSet):
    """Rows found by public id."""

    id_kind: IdKind
    not_found = "Not found."
    lookup_field = "public_id"
    lookup_url_kwarg = "id"

    def get_object(self) -> Any:
        public_id = self.id_kind.check(self.kwargs[self.lookup_url_kwarg], self.lookup_url_kwarg)
        for found in self.get_queryset().order_by().filter(public_id=public_id):
            return found
        raise NotFound(self.not_found)


class TenantViewSet(TenantView, RowViewSet):
    """Rows of the caller's tenant. Another tenant's are not found."""

    tenant_field = "tenant"

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(**{self.tenant_field: self.actor.tenant_id})


class AdminViewSet(RowViewSet):
    authentication_classes = [AdminAuthentication]
    permission_classes = []
