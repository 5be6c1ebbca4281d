from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from longmemory.core.http import fields
from longmemory.core.http.serializers import Strict
from longmemory.tenants.serializers import OwnerRequest
from preferences import terms
from preferences.assertions.contexts import TIMES_OF_DAY
from preferences.assertions.history import STATUSES
from preferences.fields import ANY, LONGEST_VALUE, Day, Domain, Keyword, Label, Sparse
from preferences.people.names import EVERYONE, SELF

MAX_OPS = 200
REQUIRED = {
    "person_upsert": ["name"],
    "person_merge": ["person", "into"],
    "person_forget": ["person"],
    "assert": ["key", "value"],
    "retract": ["key"],
}
OP_KINDS = list(REQUIRED)
ACTIONS = [
    *("created", "reinforced", "retracted", "person_created", "person_updated"),
    *("merged", "forgotten", "not_found", "skipped"),
]
WHO = "`self`, or someone's name, relation, alias or id."
ZONE = "The zone that places a date and decides the time of day."


class PreferenceContext(Sparse):
    """When and where a preference applies. Every part given must hold."""

    time_of_day = Keyword([*TIMES_OF_DAY, ANY], required=False)
    day = Day(required=False)
    location = Label(required=False)
    occasion = Label(required=False)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        return {part: value for part, value in attrs.items() if value != ANY}


class Op(Sparse):
    """One operation. It ignores the fields of the other kinds."""

    op = Keyword(OP_KINDS)
    person = Label(required=False, help_text=f"{WHO} `self` by default in assert and retract.")
    name = Label(required=False)
    relation = Label(required=False)
    aliases = fields.Many(child=Label(), max_length=50, required=False)
    into = Label(required=False, help_text="The person who remains after a merge.")
    domain = Domain(required=False, help_text="By default `general`; in retract, any.")
    key = Label(required=False)
    value = Label(LONGEST_VALUE, required=False)
    polarity = Keyword(
        terms.POLARITIES,
        required=False,
        help_text="By default `fact`, but `rule` for an allergy, intolerance or restriction.",
    )
    provenance = Keyword(terms.PROVENANCES, default=terms.STATED)
    confidence = fields.Number(min_value=0, max_value=1, required=False)
    context = PreferenceContext(required=False)  # type: ignore[assignment]
    valid_from = fields.Moment(required=False)
    valid_until = fields.Moment(required=False, help_text="A date counts through its end.")
    replace = fields.Flag(required=False, help_text="Supersede every other value, rules too.")
    assertion_id = Label(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        op = attrs["op"]
        if op in ("assert", "retract"):
            attrs.setdefault("person", SELF)
        if "relation" in attrs:
            attrs.setdefault("name", attrs["relation"])
        by_id = op == "retract" and "assertion_id" in attrs
        if not by_id and (missing := [name for name in REQUIRED[op] if name not in attrs]):
            raise ValidationError(
                dict.fromkeys(missing, f"This field is required in {op}."), "required"
            )
        return attrs


class ShortPreference(Sparse):
    """A preference in the short form."""

    who = Label(default=SELF, help_text=WHO)
    topic = Label(help_text="What it is about, such as `diet`.")
    value = Label(LONGEST_VALUE, required=False, help_text="Empty only to stop the whole topic.")
    type = Keyword(list(terms.SHORT_TYPES))
    until = fields.Moment(required=False, help_text="A date counts through its end.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """The full operation that it stands for."""
        names = {"who": "person", "topic": "key", "value": "value", "until": "valid_until"}
        op = {full: attrs[short] for short, full in names.items() if short in attrs}
        if attrs["type"] == terms.STOP:
            return op | {"op": "retract"}
        if "value" not in op:
            raise ValidationError(
                {"value": "This field is required unless type is stop."}, "required"
            )
        polarity = terms.SHORT_TYPES[attrs["type"]]
        return op | {"op": "assert", "polarity": polarity, "provenance": terms.STATED}


class OpList(Strict):
    ops = fields.Many(child=Op(), max_length=MAX_OPS)


class OpsRequest(OpList, OwnerRequest):
    timezone = fields.Zone(required=False, help_text=ZONE)


class Persons(fields.Many):
    """A list of people. Everyone may also be asked for with a bare "*"."""

    def to_internal_value(self, data: Any) -> list[Any]:
        return super().to_internal_value([data] if data == EVERYONE else data)


class RecallOptions(Strict):
    at = fields.Moment(required=False, help_text="The moment to answer for. By default, now.")
    timezone = fields.Zone(required=False, help_text=ZONE)
    persons = Persons(
        child=Label(), max_length=100, required=False, help_text=f"Each is {WHO} `*` is everyone."
    )
    domains = fields.Many(
        child=Domain(),
        max_length=100,
        required=False,
        help_text="By default all. `general` is always included.",
    )
    location = Label(required=False, allow_blank=True)
    occasion = Label(required=False, allow_blank=True)
    max_per_person = fields.Integer(
        min_value=0, required=False, help_text="By default no limit. It never drops a rule."
    )


class RecallRequest(RecallOptions, OwnerRequest):
    max_per_person = fields.Integer(min_value=0, default=12, help_text="It never drops a rule.")
    token_budget = fields.Integer(min_value=0, default=800, help_text="For `context_block`.")


class PersonBrief(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    name = serializers.CharField()
    relation = serializers.CharField()


class PersonResult(PersonBrief):
    aliases = serializers.ListField(child=serializers.CharField())
    created_at = fields.Stamp()


class Unresolved(serializers.Serializer):
    """A reference that fits nobody, or more than one person."""

    ref = serializers.CharField()
    candidates = PersonBrief(many=True)


class OpResult(serializers.Serializer):
    index = serializers.IntegerField()
    action = serializers.ChoiceField(ACTIONS)
    person_id = serializers.CharField(required=False)
    assertion_id = serializers.CharField(required=False)
    superseded = serializers.ListField(child=serializers.CharField(), required=False)
    retracted = serializers.ListField(child=serializers.CharField(), required=False)
    candidates = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="For a stop or retract that found nothing: the topic's values in force.",
    )
    reason = serializers.CharField(required=False, help_text="Why it was skipped.")
    warning = serializers.CharField(required=False)
    unresolved = Unresolved(many=True, required=False)


class OpsResponse(serializers.Serializer):
    results = OpResult(many=True)


class Preference(serializers.Serializer):
    id = serializers.CharField(source="public_id")
    person = PersonBrief()
    domain = serializers.CharField()
    key = serializers.CharField()
    value = serializers.CharField()
    polarity = serializers.ChoiceField(terms.POLARITIES)
    provenance = serializers.ChoiceField(terms.PROVENANCES)
    context = PreferenceContext()  # type: ignore[assignment]
    valid_until = fields.Stamp(allow_null=True)


class PreferenceResult(Preference):
    """A preference in force."""

    score = serializers.FloatField()
    effective_confidence = serializers.FloatField()


class StoredPreference(Preference):
    status = serializers.ChoiceField(STATUSES)
    confidence = serializers.FloatField()
    valid_from = fields.Stamp()
    last_seen = fields.Stamp()
    ended_at = fields.Stamp(allow_null=True)
    created_at = fields.Stamp()
    created_by = serializers.CharField(allow_blank=True, help_text="A key's or a person's id.")
    repeated_by = serializers.CharField(allow_blank=True)
    ended_by = serializers.CharField(allow_blank=True)


class RecalledPerson(serializers.Serializer):
    ref = serializers.CharField()
    person = PersonBrief()
    assertions = PreferenceResult(many=True)


class RecallResponse(serializers.Serializer):
    persons = RecalledPerson(many=True)
    unresolved = Unresolved(many=True)
    context_block = serializers.CharField()
    omitted = serializers.IntegerField(help_text="Preferences in force that the block leaves out.")
    at = fields.Stamp()
    time_of_day = serializers.ChoiceField(TIMES_OF_DAY)
    day = serializers.CharField()
    elapsed_ms = serializers.FloatField()
