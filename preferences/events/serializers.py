from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from longmemory.core.http import fields
from longmemory.tenants.serializers import OwnerRequest
from preferences.fields import Domain, Label, Sparse
from preferences.serializers import WHO, ZONE, PersonBrief, Unresolved
from preferences.terms import GENERAL

MAX_EVENTS = 500
MAX_PERSONS = 20
LONGEST_TEXT = 20_000


class EventRequest(Sparse):
    id = Label(255, required=False, help_text="Your own id for it, which makes a retry harmless.")
    kind = Label(default="event", help_text="Such as `order_completed`.")
    domain = Domain(default=GENERAL)
    persons = fields.Many(
        child=Label(),
        max_length=MAX_PERSONS,
        required=False,
        help_text=f"Whose habits it shows. Each is {WHO} By default `self`.",
    )
    text = fields.Text(max_length=LONGEST_TEXT, required=False, help_text="What search reads.")
    payload = fields.JsonObject(required=False)
    occurred_at = fields.Moment(required=False, help_text="By default, now.")
    infer = fields.Flag(
        required=False,
        help_text="Whether it counts towards habits. By default true, unless `kind` names a "
        "cancellation, refund, return, complaint or failure.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["kind"] == "event" and not (attrs.get("text") or attrs.get("payload")):
            raise ValidationError("An event needs a kind, a text or a payload.")
        return attrs


class EventsRequest(OwnerRequest):
    episodes = fields.Many(child=EventRequest(), max_length=MAX_EVENTS, required=False)
    events = fields.Many(
        child=EventRequest(),
        max_length=MAX_EVENTS,
        required=False,
        help_text="Another name for `episodes`.",
    )
    timezone = fields.Zone(required=False, help_text=ZONE)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("episodes" in attrs) == ("events" in attrs):
            raise ValidationError({"episodes": "Send either this field or events."})
        attrs.setdefault("events", attrs.pop("episodes", None))
        return super().validate(attrs)


class EventSearchRequest(OwnerRequest):
    query = fields.Text(
        max_length=16_000, allow_blank=True, default="", help_text="Without it, the newest."
    )
    kind = Label(required=False)
    domain = Domain(required=False)
    since = fields.Moment(required=False)
    before = fields.Moment(required=False)
    timezone = fields.Zone(required=False, help_text="The zone that places a date.")
    limit = fields.Integer(min_value=0, max_value=200, default=20)


class EventLogged(serializers.Serializer):
    index = serializers.IntegerField()
    id = serializers.CharField()
    action = serializers.ChoiceField(["created", "unchanged"])
    unresolved = Unresolved(many=True, required=False, help_text="It doesn't count for these.")


class EventsResponse(serializers.Serializer):
    events = EventLogged(many=True)


class EventSummary(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    external_id = serializers.CharField(allow_null=True, help_text="The `id` that you gave it.")
    kind = serializers.CharField()
    domain = serializers.CharField()
    text = serializers.CharField()
    payload = fields.JsonObject()
    occurred_at = fields.Stamp()


class StoredEvent(EventSummary):
    persons = PersonBrief(many=True)
    infer = serializers.BooleanField()
    created_at = fields.Stamp()


class EventRelevance(serializers.Serializer):
    score = serializers.FloatField(min_value=0, max_value=1)
    matched = serializers.ListField(child=serializers.CharField())


class EventResult(EventSummary):
    relevance = EventRelevance(required=False, help_text="Absent when there is no query.")


class EventSearchResponse(serializers.Serializer):
    events = EventResult(many=True)


class EventDeleted(serializers.Serializer):
    id = serializers.CharField()
    deleted = serializers.BooleanField()
