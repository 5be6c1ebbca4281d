"""Where each of an owner's stored assertions stands."""

from datetime import datetime

from preferences.assertions.precedence import deduplicate, in_force
from preferences.models import Assertion
from preferences.recall.ranking import has_faded
from preferences.terms import ENDINGS

STATUSES = ("active", "scheduled", "covered", "faded", "lapsed", *ENDINGS)


class PreferenceStatus:
    def __init__(self, owner_id: int | None, at: datetime) -> None:
        self.at = at
        self.stored = Assertion.objects.filter(person__owner__in=[owner_id])
        begun = list(self.stored.live(at).filter(valid_from__lte=at).newest_first())
        recalled = deduplicate(in_force(begun, at))
        self.dormant = {claim.pk for claim in set(begun).difference(recalled)}

    def status(self, claim: Assertion) -> str:
        if claim.ended_at and claim.ended_at <= self.at:
            return claim.ending
        if not claim.is_live(self.at):
            return "lapsed"
        if claim.pk in self.dormant:
            return "faded" if has_faded(claim, self.at) else "covered"
        return "scheduled" if claim.valid_from > self.at else "active"
