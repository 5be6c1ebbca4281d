"""Find the days, months and years that a text speaks of."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

MAX_MENTIONS = 8
YEARS_BACK = 3  # how far back a date without a year may lie

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_COUNTS = {word: count for count, word in enumerate(_NUMBERS, 1)}
_COUNTS |= {"a": 1, "an": 1, "couple of": 2, "couple": 2, "few": 3}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1}
_NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "tomorrow": 1}
_NAMED_DAYS |= {"today": 0, "this morning": 0, "前天": -2, "昨天": -1, "昨日": -1, "明天": 1}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_AND_YEAR = rf"(?:,? ?(?:of )?{_YEAR})"
_WHEN = r"(?:in|of|during|since|from|until|early|mid|late|last|this)[ -]"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)"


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


Reader = Callable[[re.Match[str], date], list[Days]]


def mentioned(text: str, today: date) -> Iterator[Mention]:
    text = text.lower()
    for hint, forms in _FORMS:
        for pattern, read in forms if hint.search(text) else ():
            for match in islice(pattern.finditer(text), MAX_MENTIONS):
                # Struck out, so that "9 March 2025" is not also "March 2025".
                text = text.replace(match[0], "|")
                with suppress(ValueError, OverflowError):  # 31 February; 9999 years ago
                    yield Mention(match[0], read(match, today), read in _RELATIVE)


def _days(first: date, count: int = 1) -> Days:
    return Days(first, first + timedelta(count))


def _months(year: int, month: int, count: int = 1) -> Days:
    first, after = (divmod(year * 12 + month - 1 + ahead, 12) for ahead in (0, count))
    return Days(date(first[0], first[1] + 1, 1), date(after[0], after[1] + 1, 1))


def _shifted(today: date, unit: str, steps: int) -> Days:
    monday = today - timedelta(today.weekday())
    match unit:
        case "day":
            return _days(today + timedelta(steps))
        case "week":
            return _days(monday + timedelta(weeks=steps), 7)
        case "weekend":
            return _days(monday + timedelta(days=5, weeks=steps), 2)
        case "month":
            return _months(today.year, today.month + steps)
        case _:
            return _months(today.year + steps, 1, 12)


def _years(match: re.Match[str], today: date) -> range:
    if year := match.groupdict().get("year"):
        return range(int(year), int(year) + 1)
    return range(today.year - YEARS_BACK, today.year + 1)


def _month_number(month: str) -> int:
    return int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1


def _calendar_day(match: re.Match[str], today: date) -> list[Days]:
    month, day = _month_number(match["month"]), int(match["day"])
    return [_days(date(year, month, day)) for year in _years(match, today)]


def _day_or_month_first(match: re.Match[str], today: date) -> list[Days]:
    one, other, year = map(int, match.groups())
    orders = {(one, other), (other, one)}
    return [_days(date(year, month, day)) for month, day in sorted(orders) if month <= 12]


def _calendar_month(match: re.Match[str], today: date) -> list[Days]:
    return [_months(year, _month_number(match["month"])) for year in _years(match, today)]


def _season(match: re.Match[str], today: date) -> list[Days]:
    return [_months(year, _SEASONS[match["season"]], 3) for year in _years(match, today)]


def _last_season(match: re.Match[str], today: date) -> list[Days]:
    seasons = [_months(today.year - ago, _SEASONS[match["season"]], 3) for ago in range(3)]
    return [next(season for season in seasons if season.after <= today)]


def _calendar_year(match: re.Match[str], today: date) -> list[Days]:
    return [_months(int(match["year"]), 1, 12)]


def _named_day(match: re.Match[str], today: date) -> list[Days]:
    return [_shifted(today, "day", _NAMED_DAYS[match[0]])]


def _ago(match: re.Match[str], today: date) -> list[Days]:
    count = _COUNTS.get(match["count"]) or int(match["count"])
    return [_shifted(today, match["unit"], -count)]


def _last_or_next(match: re.Match[str], today: date) -> list[Days]:
    return [_shifted(today, match["unit"], _STEPS[match["step"]])]


def _weekday(match: re.Match[str], today: date) -> list[Days]:
    ahead = (_WEEKDAYS.index(match["weekday"]) - today.weekday()) % 7
    return [_shifted(today, "day", ahead or 7 if match["step"] == "next" else ahead - 7)]


# Most exact first. A bare "may" or "2041" is no date: it needs a day, a year or a preposition.
_WITH_DIGITS: list[tuple[str, Reader]] = [
    (r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)", _calendar_day),
    (r"(?:(?P<year>\d{4})年)?(?P<month>\d\d?)月(?P<day>\d\d?)[日号]", _calendar_day),
    (r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b", _day_or_month_first),
    (rf"\b{_DAY} (?:of )?{_MONTH}{_AND_YEAR}?", _calendar_day),
    (rf"\b{_MONTH} (?:the )?{_DAY}{_AND_YEAR}?", _calendar_day),
    (rf"\b{_MONTH}{_AND_YEAR}", _calendar_month),
    (r"(?:(?P<year>\d{4})年)?(?<!\d)(?P<month>1[0-2]|0?[1-9])月", _calendar_month),
    (rf"\b{_SEASON}{_AND_YEAR}", _season),
    (rf"\b{_WHEN}{_YEAR}", _calendar_year),
]
_IN_WORDS: list[tuple[str, Reader]] = [
    (rf"\b{_WHEN}{_MONTH}", _calendar_month),
    (rf"(?<![a-z])(?:{'|'.join(_NAMED_DAYS)})", _named_day),
    (rf"\b(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)}) {_UNIT}s? ago\b", _ago),
    (rf"\b{_STEP} (?!day){_UNIT}\b", _last_or_next),  # "the last day" is not yesterday
    (rf"\blast {_SEASON}\b", _last_season),
    (rf"\b(?P<step>last|on|next) (?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
]
_RELATIVE = {_named_day, _ago, _last_or_next}
# Each list has a quick test for whether to try it, because most texts hold no date.
_FORMS = [
    (re.compile(hint), [(re.compile(pattern, re.ASCII), read) for pattern, read in forms])
    for hint, forms in [
        (r"[0-9]", _WITH_DIGITS),
        (
            "|".join(["day|week|month|year|last ", *_NAMED_DAYS, f"[ -](?:{'|'.join(_MONTHS)})"]),
            _IN_WORDS,
        ),
    ]
]
