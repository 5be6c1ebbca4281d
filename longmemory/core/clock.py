"""Times as the API reads and writes them: RFC 3339, to the millisecond."""

import re
from datetime import UTC, date, datetime, time, timedelta, tzinfo

# A time as a caller gave it: a datetime with its offset, or a date that still needs a zone.
Moment = datetime | date

RFC_3339 = re.compile(
    r"\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:[0-5]\d))?", re.ASCII
)
# Callers say "never" with year 1 or 9999, where adding a day or a zone overflows.
FIRST_YEAR, LAST_YEAR = 10, 9990


def now() -> datetime:
    return truncate(datetime.now(UTC))


def truncate(instant: datetime) -> datetime:
    return instant.replace(microsecond=instant.microsecond // 1000 * 1000)


def parse(text: str) -> Moment:
    """Read an RFC 3339 time or a date, or raise ValueError."""
    if not (match := RFC_3339.fullmatch(text)):
        raise ValueError(text)
    moment = (
        truncate(datetime.fromisoformat(text.upper())) if match[1] else date.fromisoformat(text)
    )
    if FIRST_YEAR <= moment.year <= LAST_YEAR:
        return moment
    return datetime(FIRST_YEAR if moment.year < FIRST_YEAR else LAST_YEAR, 1, 1, tzinfo=UTC)


def start_of(moment: Moment, zone: tzinfo | None) -> datetime:
    """The moment's first instant, as a clock in `zone` shows it, else in its own offset."""
    if isinstance(moment, datetime):
        return moment.astimezone(zone) if zone else moment
    return datetime.combine(moment, time.min, zone or UTC)


def as_of(moment: Moment | None, zone: tzinfo | None) -> datetime:
    """The instant to answer for. Today's date is now: its start would miss what was said today."""
    present = start_of(now(), zone)
    return start_of(moment, zone) if moment and moment != present.date() else present


def end_of(moment: Moment, zone: tzinfo | None) -> datetime:
    """The moment's last instant: a date counts through the end of its day."""
    if isinstance(moment, datetime):
        return moment
    return start_of(moment + timedelta(days=1), zone).astimezone(UTC) - timedelta(milliseconds=1)


def stamp(instant: datetime) -> str:
    return instant.astimezone(UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
