"""When and where a preference applies."""

from collections.abc import Mapping, Set
from datetime import datetime

from preferences.words import digest, fold

Context = Mapping[str, str]

PARTS = {"time_of_day": "in the {}", "day": "on {}", "location": "at {}", "occasion": "for {}"}
TIMES_OF_DAY = ("morning", "afternoon", "evening", "night")
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
DAYS = (*(name[:3] for name in DAY_NAMES), "weekday", "weekend")


def time_of_day(at: datetime) -> str:
    if not 5 <= at.hour < 22:
        return "night"
    return "morning" if at.hour < 12 else "afternoon" if at.hour < 17 else "evening"


def day(at: datetime) -> str:
    return DAYS[at.weekday()]


def circumstances(at: datetime, location: str, occasion: str) -> set[tuple[str, str]]:
    """Every part of a context that holds at this moment."""
    return {
        ("time_of_day", time_of_day(at)),
        ("day", day(at)),
        ("day", "weekday" if at.weekday() < 5 else "weekend"),
        ("location", fold(location)),
        ("occasion", fold(occasion)),
    }


def applies(context: Context, holding: Set[tuple[str, str]]) -> bool:
    return all((part, fold(value)) in holding for part, value in context.items())


def in_words(context: Context) -> str:
    return ", ".join(PARTS[part].format(value) for part, value in context.items())


def slot_of(domain: str, key: str, context: Context) -> int:
    """A person's assertions compete only within one slot: one domain, key and context."""
    return digest(domain, key, *(context.get(part, "") for part in PARTS))
