"""A user's people, and what is true of each."""

from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from longmemory.console.access import acting
from longmemory.console.forms import DateInput, as_request, choices
from longmemory.console.owners import USER, get_owner, owner_crumbs, render_tab
from longmemory.console.views import confirm, counted, form_page, paged, posted, route, url
from longmemory.core import clock
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict
from longmemory.core.http.serializers import validated
from longmemory.tenants.models import Owner
from longmemory.tenants.owners import owner_lock_key
from preferences import terms
from preferences.assertions import contexts
from preferences.assertions.history import PreferenceStatus
from preferences.models import Assertion, Observation
from preferences.people.names import SELF
from preferences.serializers import Op
from preferences.services import apply_ops
from preferences.words import digest

EVENTS_SHOWN = 5


class PreferenceForm(forms.Form):
    person = forms.CharField(
        label="Who", initial=SELF, help_text="self, a name or a relation. A new one is added."
    )
    polarity = forms.ChoiceField(
        label="Kind",
        choices=choices(*terms.POLARITIES),
        initial=terms.LIKE,
        help_text="A rule, such as an allergy, is never left out of a prompt.",
    )
    key = forms.CharField(label="Topic", help_text="Such as diet or seat.")
    value = forms.CharField()
    domain = forms.CharField(initial=terms.GENERAL)
    valid_until = forms.DateField(label="Until", required=False, widget=DateInput)


class CorrectionForm(PreferenceForm):
    person = None  # type: ignore[assignment]


@route(f"{USER}people/", "people")
def people(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    statuses = PreferenceStatus(owner.pk, clock.now())
    current = statuses.stored.live(statuses.at).exclude(pk__in=statuses.dormant)
    claims = list(current.order_by("key", "id"))
    past = paged(
        request, statuses.stored.exclude(pk__in=current).select_related("person").order_by("-id")
    )
    describe([*claims, *past.rows], statuses)
    add_evidence(owner, [claim for claim in claims if claim.is_habit])
    return render_tab(request, owner, "people", cards=by_person(owner, claims), page=past)


def describe(claims: list[Any], statuses: PreferenceStatus) -> None:
    for claim in claims:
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
    actor, valid = acting(request, owner.tenant_id), [validated(Op, op) for op in ops]
    with writing(owner_lock_key(owner.tenant_id, owner.name)):
        results = apply_ops(actor=actor, owner_name=owner.name, ops=valid)
        if any(result["action"] == "not_found" for result in results):
            raise Conflict("It has ended or been removed since you opened this page.")


def get_claim(owner: Owner, claim_id: str) -> Assertion:
    return get_object_or_404(Assertion, person__owner=owner, public_id=claim_id)


def leading_back(owner: Owner) -> dict[str, Any]:
    return {"crumbs": owner_crumbs(owner), "back": url("people", owner.pk)}


@route(f"{USER}preferences/add/", "add_preference")
def add(request: HttpRequest, pk: int) -> HttpResponse:
    owner = get_owner(request, pk)
    return form_page(
        request,
        PreferenceForm(data=posted(request)),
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
