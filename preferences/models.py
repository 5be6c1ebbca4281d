from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.tenants.models import Owner
from preferences import terms
from preferences.assertions import contexts
from preferences.words import digest

PERSON_ID = IdKind("p", "person")
ASSERTION_ID = IdKind("a", "preference")


def owned_id(kind: IdKind) -> columns.OrderedText:
    """A public id that is unique only for its owner, so that an imported copy can keep it."""
    return columns.OrderedText("id", default=kind, editable=False)


def one_of(values: tuple[str, ...]) -> list[tuple[str, str]]:
    return [(value, value) for value in values]


class Revision(models.Model):
    """Changes with an owner's people, preferences or events, so that workers can cache them."""

    owner = models.OneToOneField(Owner, models.CASCADE, primary_key=True, related_name="+")
    number = models.BigIntegerField()


class Person(models.Model):
    """The owner, whose relation is "self", or someone in their life."""

    public_id = owned_id(PERSON_ID)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="people", db_index=False)
    name = models.TextField()
    relation = models.TextField(blank=True)
    aliases = columns.JsonText(default=list, blank=True)
    created_at = columns.timestamp()

    class Meta:
        verbose_name_plural = "people"
        constraints = [models.UniqueConstraint("owner", "public_id", name="one_person_an_id")]


class AssertionQuerySet(models.QuerySet["Assertion"]):
    def live(self, at: datetime) -> Self:
        """Valid at that time or due to be."""
        return self.filter(
            Q(ended_at=None) | Q(ended_at__gt=at), Q(valid_until=None) | Q(valid_until__gte=at)
        )

    def newest_first(self) -> Self:
        return self.order_by("-valid_from", "-id")


class Assertion(models.Model):
    """One thing that is true of a person for a time. Ending it keeps the row, as history."""

    public_id = owned_id(ASSERTION_ID)
    person = models.ForeignKey(Person, models.CASCADE, related_name="assertions", db_index=False)
    domain = models.TextField(default=terms.GENERAL)
    key = models.TextField()
    value = models.TextField()
    polarity = models.TextField(choices=one_of(terms.POLARITIES))
    provenance = models.TextField(choices=one_of(terms.PROVENANCES), default=terms.STATED)
    confidence = models.FloatField(default=1.0)
    context = columns.JsonText(default=dict, blank=True)
    replace = models.BooleanField(default=False)
    is_habit = models.BooleanField(default=False, help_text="Inferred from events.")

    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(null=True, blank=True, help_text="Its last instant.")
    last_seen = models.DateTimeField(help_text="When it was last said or observed.")
    ended_at = models.DateTimeField(null=True, blank=True)
    ending = models.TextField(choices=one_of(terms.ENDINGS), blank=True)
    created_at = columns.timestamp()

    # Actors' ids. They are empty for a habit, and for what was stored before they were kept.
    created_by = models.TextField(blank=True, default="")
    repeated_by = models.TextField(blank=True, default="")
    ended_by = models.TextField(blank=True, default="")

    slot = models.BigIntegerField(editable=False)
    key_digest = models.BigIntegerField(editable=False)
    value_digest = models.BigIntegerField(editable=False)

    objects = AssertionQuerySet.as_manager()

    class Meta:
        verbose_name = "preference"
        constraints = [models.UniqueConstraint("public_id", "person", name="one_assertion_an_id")]
        indexes = [
            models.Index(fields=["person", "ended_at"], name="assertions_by_end"),
            models.Index(
                fields=["person", "key_digest", "value_digest"], name="assertions_by_value"
            ),
        ]

    def digested(self) -> Self:
        """Fill in the columns by which assertions compare."""
        self.slot = contexts.slot_of(self.domain, self.key, self.context)
        self.key_digest, self.value_digest = digest(self.key), digest(self.value)
        return self

    def is_live(self, at: datetime) -> bool:
        return (not self.ended_at or self.ended_at > at) and (self.valid_until or at) >= at


class Observation(models.Model):
    """One occurrence of a pattern, such as a dish ordered. Enough of them make a habit."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="observations", db_index=False)
    source = models.BigIntegerField(db_index=True)  # The key of the event.
    pattern = models.BigIntegerField()  # The digest of domain, key and value.
    domain = models.TextField()
    key = models.TextField()
    value = models.TextField()
    occurred_at = models.DateTimeField()
    time_of_day = models.TextField(choices=one_of(contexts.TIMES_OF_DAY), blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["person", "pattern", "occurred_at", "time_of_day"],
                name="observations_in_order",
            )
        ]
