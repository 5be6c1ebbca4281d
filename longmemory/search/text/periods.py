"""Runs of calendar days."""

from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Days(NamedTuple):
    first: date
    after: date  # the first day that is not among them

    def in_zone(self, zone: tzinfo | None) -> tuple[float, float]:
        start, end = (datetime.combine(day, time.min, zone).timestamp() for day in self)
        return start, end


class Mention(NamedTuple):
    phrase: str  # in lower case
    readings: list[Days]  # the periods that it can mean: several, if it has no year
    is_relative: bool  # like "last week", whose words mean other days in a text of another date


def days(first: date, count: int = 1) -> Days:
    return Days(first, first + timedelta(count))


def months(year: int, month: int, count: int = 1) -> Days:
    first, after = (divmod(year * 12 + month - 1 + ahead, 12) for ahead in (0, count))
    return Days(date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1))


def shifted(today: date, unit: str, steps: int) -> Days:
    """The day, week, weekend, month, year or named weekday that lies so many steps from today's."""
    monday = today - timedelta(today.weekday())
    match unit:
        case "day":
            return days(today + timedelta(steps))
        case "week":
            return days(monday + timedelta(weeks=steps), 7)
        case "weekend":
            return days(monday + timedelta(days=5, weeks=steps), 2)
        case "month":
            return months(today.year, today.month + steps)
        case "year":
            return months(today.year + steps, 1, 12)
    ahead = (WEEKDAYS.index(unit) - today.weekday()) % 7
    return days(today + timedelta(ahead - 7 if steps < 0 else (ahead or 7 * steps)))
