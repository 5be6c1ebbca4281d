"""Preferences as lines of a prompt."""

from datetime import datetime, tzinfo
from typing import Protocol

from longmemory.core.prompt import inline
from preferences.assertions import contexts
from preferences.terms import DISLIKE, FACT, INFERRED, LIKE, RULE, Claim

VERBS = {RULE: "", LIKE: "likes ", DISLIKE: "dislikes ", FACT: ""}
MARKUP = len("- You: : \n")
NO_MARKS = str.maketrans("[]:", "() ")


class Stated(Claim, Protocol):
    @property
    def key(self) -> str: ...
    @property
    def value(self) -> str: ...
    @property
    def context(self) -> dict[str, str]: ...
    @property
    def valid_until(self) -> datetime | None: ...


def heading(at: datetime) -> str:
    clock_time = at.isoformat(" ", "minutes")[:16]
    return f"### Memory (as of {clock_time}, {contexts.day(at)} {contexts.time_of_day(at)})"


def speaker(label: str) -> str:
    """A name that can neither end the line's subject early nor open a mark."""
    return inline(label.translate(NO_MARKS))


def line(who: str, claim: Stated, zone: tzinfo | None) -> str:
    text = f"{VERBS[claim.polarity]}{claim.key}: {claim.value}"
    if notes := remarks(claim, zone):
        text += f" ({', '.join(notes)})"
    # Cleaned as a whole, so that a key and a value can't each bring half of a mark.
    return f"- {who}: {'[RULE] ' if claim.polarity == RULE else ''}{inline(text)}"


def remarks(claim: Stated, zone: tzinfo | None) -> list[str]:
    notes = [contexts.in_words(claim.context)] if claim.context else []
    if claim.valid_until:
        notes.append(f"until {claim.valid_until.astimezone(zone).date()}")
    if claim.provenance == INFERRED:
        notes.append("inferred")
    return notes
