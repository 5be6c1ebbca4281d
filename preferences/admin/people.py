"""A user's people, and what is true of each."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, F, QuerySet, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.forms import DateInput, as_request, checked, choices
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.views import confirm, counted, form_page, paged, posted, route, url
from longmemory.core import clock
from longmemory.tenants.models import Owner
from preferences import terms
from preferences.assertions import contexts
from preferences.assertions.history import PreferenceStatus
from preferences.models import Assertion, Observation, Person
from preferences.people.names import SELF, label
from preferences.serializers import Op
from preferences.services import apply_ops
from preferences.words import digest
from stores.admin.authors import author_names

EVENTS_SHOWN = 5


class CorrectionForm(forms.Form):
    polarity = forms.ChoiceField(
        label="Kind",
        choices=choices(*terms.POLARITIES),
        initial=terms.LIKE,
        help_text="No budget drops a rule, such as an allergy. A filter by domain or person can.",
    )
    key = forms.CharField(label="Topic", help_text="Such as diet or seat.")
    value = forms.CharField()
    domain = forms.CharField(initial=terms.GENERAL)
    valid_until = forms.DateField(label="Until (UTC)", required=False, widget=DateInput)


class PreferenceForm(CorrectionForm):
    person = forms.ChoiceField(label="Who", required=False)
    newcomer = forms.CharField(
        label="Or someone new", required=False, help_text="Such as Ana, or my daughter Ana."
    )
    field_order = ["person", "newcomer"]

    def __init__(self, owner: Owner, data: Any) -> None:
        super().__init__(data)
        others = people_choices(owner.people.exclude(relation=SELF))
        self.fields["person"].choices = [(SELF, "The user"), *others]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if (newcomer := data.pop("newcomer", "")) and data.get("person", SELF) not in (SELF, ""):
            self.add_error("newcomer", "Choose a known person or name a new one, not both.")
        return data | {"person": newcomer or data.get("person") or SELF}


class MergeForm(forms.Form):
    into = forms.ChoiceField(label="Is the same person as")

    def __init__(self, others: QuerySet[Person], data: Any) -> None:
        super().__init__(data)
        choices = [("", "Choose a person"), *people_choices(others)]
        self.fields["into"].choices = choices  # type: ignore[attr-defined]


def people_choices(people: QuerySet[Person]) -> list[tuple[str, str]]:
    return [
        (p.public_id, "The user" if p.relation == SELF else label(p)) for p in people.order_by("id")
    ]


@route(f"{USER}people/", "people")
def people(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    statuses = PreferenceStatus(owner.pk, clock.now())
    current = statuses.stored.live(statuses.at).exclude(pk__in=statuses.dormant)
    claims = list(current.order_by("key", "id"))
    past = paged(
        request, statuses.stored.exclude(pk__in=current).select_related("person").order_by("-id")
    )
    describe(owner, [*claims, *past.rows], statuses)
    add_evidence(owner, [claim for claim in claims if claim.is_habit])
    return render_tab(request, owner, "people", cards=by_person(owner, claims), page=past)


def describe(owner: Owner, claims: list[Any], statuses: PreferenceStatus) -> None:
    ids = {each for c in claims for each in (c.created_by, c.repeated_by, c.ended_by)}
    names = author_names(ids, [owner.tenant_id])
    for claim in claims:
        steps = [
            ("Inferred" if claim.is_habit else "Added", claim.created_by, claim.created_at),
            ("Repeated", claim.repeated_by, claim.repeated_by and claim.last_seen),
            (claim.ending.capitalize(), claim.ended_by, claim.ended_at),
        ]
        claim.history = [(step, by and names[by], at) for step, by, at in steps if at]
        claim.status = statuses.status(claim)
        claim.applies = contexts.in_words(claim.context) if claim.context else ""


def by_person(owner: Owner, claims: list[Assertion]) -> list[dict[str, Any]]:
    everyone = sorted(owner.people.order_by("id"), key=lambda person: person.relation != SELF)
    cards: dict[int, dict[str, Any]] = {
        person.pk: {"person": person, terms.STATED: [], terms.INFERRED: []} for person in everyone
    }
    for claim in sorted(claims, key=lambda claim: terms.POLARITIES.index(claim.polarity)):
        cards[claim.person_id][claim.provenance].append(claim)
    return list(cards.values())


def add_evidence(owner: Owner, habits: list[Any]) -> None:
    """Give each habit its newest events and their number, in two queries for them all."""
    patterns = {habit: digest(habit.domain, habit.key, habit.value) for habit in habits}
    alike = [F("person"), F("pattern")]
    newest = (
        Observation.objects.filter(person__owner=owner, pattern__in=patterns.values())
        .annotate(rank=Window(RowNumber(), alike, "-occurred_at"), total=Window(Count("pk"), alike))
        .filter(rank__lte=EVENTS_SHOWN)
        .order_by("-occurred_at")
    )
    events = owner.events.in_bulk([seen.source for seen in newest])
    evidence, totals = defaultdict(list), {}
    for seen in newest:
        evidence[seen.person_id, seen.pattern].append(events.get(seen.source))
        totals[seen.person_id, seen.pattern] = seen.total
    for habit, pattern in patterns.items():
        habit.events = evidence[habit.person_id, pattern]
        habit.event_count = totals.get((habit.person_id, pattern), 0)


def apply(request: HttpRequest, owner: Owner, *ops: dict[str, Any]) -> None:
    actor, valid = acting(request, owner.tenant_id), [checked(Op, op) for op in ops]
    for result in apply_ops(actor=actor, owner_name=owner.name, ops=valid, must_exist=True):
        if warning := result.get("warning"):
            messages.warning(request, warning)


def get_claim(owner: Owner, claim_id: str) -> Assertion:
    return get_object_or_404(Assertion, person__owner=owner, public_id=claim_id)


def leading_back(owner: Owner) -> dict[str, Any]:
    return {"crumbs": owner_crumbs(owner), "back": url("people", owner.pk)}


@route(f"{USER}preferences/add/", "add_preference")
def add(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    return form_page(
        request,
        PreferenceForm(owner, posted(request)),
        lambda data: apply(request, owner, {"op": "assert", **as_request(data)}),
        title="Add a preference",
        done="The preference is saved.",
        **leading_back(owner),
    )


@route(f"{USER}preferences/<slug:claim_id>/correct/", "correct_preference")
def correct(request: HttpRequest, pk: int, claim_id: str) -> HttpResponse:
    claim = get_claim(owner := get_owner(request, pk), claim_id)
    initial = forms.model_to_dict(claim, list(CorrectionForm.base_fields))
    initial["valid_until"] = claim.valid_until and claim.valid_until.date()
    form = CorrectionForm(data=posted(request), initial=initial)

    def perform(data: dict[str, Any]) -> None:
        if "valid_until" not in form.changed_data:
            data["valid_until"] = claim.valid_until  # The form shows only its day.
        start = {"valid_from": claim.valid_from} if claim.valid_from > clock.now() else {}
        new = {"op": "assert", "person": claim.person.public_id, "context": claim.context}
        retraction = {"op": "retract", "assertion_id": claim_id}
        apply(request, owner, retraction, new | as_request(data | start))

    return form_page(
        request,
        form,
        perform,
        title="Correct a preference",
        about="The old one is retracted, and stays among the past preferences.",
        done="The preference is corrected.",
        **leading_back(owner),
    )


@route(f"{USER}preferences/<slug:claim_id>/retract/", "retract_preference")
def retract(request: HttpRequest, pk: int, claim_id: str) -> HttpResponse:
    claim = get_claim(owner := get_owner(request, pk), claim_id)
    return confirm(
        request,
        lambda: apply(request, owner, {"op": "retract", "assertion_id": claim_id}),
        title="Retract this preference?",
        about="It leaves every prompt from now on, and stays among the past preferences.",
        affected=[f"{claim.person.name} · {claim.polarity} · {claim.key}: {claim.value}"],
        button="Retract",
        done="The preference is retracted.",
        **leading_back(owner),
    )


@route(f"{USER}people/<slug:person_id>/forget/", "forget_person")
def forget(request: HttpRequest, pk: int, person_id: str) -> HttpResponse:
    owner = get_owner(request, pk)
    person = get_object_or_404(owner.people, public_id=person_id)
    return confirm(
        request,
        lambda: apply(request, owner, {"op": "person_forget", "person": person_id}),
        title="Forget this person?",
        about="They are erased with their history. Memories that mention them stay.",
        affected=[f"{person.name}: {counted(person.assertions.count(), 'preference')}"],
        button="Forget",
        done="The person is forgotten.",
        **leading_back(owner),
    )


@route(f"{USER}people/<slug:person_id>/merge/", "merge_person")
def merge(request: HttpRequest, pk: int, person_id: str) -> HttpResponse:
    owner = get_owner(request, pk)
    person = get_object_or_404(owner.people, public_id=person_id)
    return form_page(
        request,
        MergeForm(owner.people.exclude(pk=person.pk), posted(request)),
        lambda data: apply(request, owner, {"op": "person_merge", "person": person_id, **data}),
        title=f"Merge {label(person)}",
        about="The two become one, with all their names, preferences and events, for good.",
        button="Merge",
        done="The two are merged.",
        **leading_back(owner),
    )
