"""Tenants and keys, as the admin routes and the commands take and show them."""

from rest_framework import serializers

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.models import Access


class TenantChange(Strict):
    name = fields.Line(required=False)
    rate_rps = fields.Number(
        min_value=0,
        max_value=1_000_000,
        required=False,
        help_text="Requests a second, in bursts of twice that. 0, the default, means no limit.",
    )
    retention_days = fields.Integer(
        min_value=0,
        max_value=36_500,
        required=False,
        allow_null=True,
        help_text="How long past versions are kept. Default 30; null keeps all.",
    )
    search_log_days = fields.Integer(
        min_value=0,
        max_value=36_500,
        required=False,
        help_text="How long searches are logged for. 0, the default, logs none.",
    )


class TenantRequest(TenantChange):
    name = fields.Line()


class KeyRequest(Strict):
    name = fields.Line(required=False, allow_blank=True, help_text="What the key is for.")
    access = fields.Choice(Access.values, required=False, help_text="Default `read_write`.")


class TenantSerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    rate_rps = serializers.FloatField()
    retention_days = serializers.IntegerField(allow_null=True)
    search_log_days = serializers.IntegerField()
    created_at = fields.Stamp()


class KeySerializer(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    access = serializers.ChoiceField(Access.values)
    created_at = fields.Stamp()


class Secret(serializers.Serializer):
    api_key = serializers.CharField(help_text="Shown only this once.")


class CreatedTenant(TenantSerializer, Secret):
    pass


class CreatedKey(KeySerializer, Secret):
    pass


class Removed(serializers.Serializer):
    id = serializers.CharField()
    deleted = serializers.BooleanField()
