from django.db import models

from longmemory.core import columns
from longmemory.core.ids import IdKind
from longmemory.index.models import Scope
from longmemory.tenants.models import Owner
from preferences.assertions.contexts import TIMES_OF_DAY
from preferences.models import Person, one_of, owned_id

EVENT_ID = IdKind("e", "event")


class Event(models.Model):
    """Something that happened, as the caller's app reported it."""

    public_id = owned_id(EVENT_ID)
    owner = models.ForeignKey(Owner, models.CASCADE, related_name="events", db_index=False)
    external_id = columns.OrderedText(null=True, blank=True, help_text="The caller's own id.")
    kind = models.TextField()
    domain = models.TextField()
    text = models.TextField(blank=True)
    payload = columns.JsonText(default=dict, blank=True)
    infer = models.BooleanField(help_text="Whether it counts towards habits.")
    occurred_at = models.DateTimeField()
    time_of_day = models.TextField(choices=one_of(TIMES_OF_DAY), blank=True)
    created_at = columns.timestamp()

    class Meta:
        constraints = [
            models.UniqueConstraint("public_id", "owner", name="one_event_an_id"),
            models.UniqueConstraint("external_id", "owner", name="one_event_an_external_id"),
        ]
        indexes = [
            models.Index(fields=["owner", "occurred_at", "id"], name="events_in_order"),
            models.Index(fields=["owner", "kind", "occurred_at", "id"], name="events_by_kind"),
            models.Index(fields=["owner", "domain", "occurred_at", "id"], name="events_by_domain"),
        ]

    @property
    def persons(self) -> list[Person]:
        # A merge can leave one person taking part twice.
        return list(dict.fromkeys(part.person for part in self.parts.all()))


class Part(models.Model):
    """A person's part in an event."""

    event = models.ForeignKey(Event, models.CASCADE, related_name="parts")
    person = models.ForeignKey(Person, models.CASCADE, related_name="parts")

    class Meta:
        ordering = ["id"]


class EventLog(models.Model):
    """Where an owner's events are indexed. It is made with the first."""

    owner = models.OneToOneField(Owner, models.CASCADE, primary_key=True, related_name="event_log")
    scope = models.OneToOneField(Scope, models.CASCADE, related_name="+")
