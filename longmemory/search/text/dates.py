"""Find the days, months and years that a text speaks of."""

import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice
from math import ceil
from typing import NamedTuple

from longmemory.search.text import foreign_dates
from longmemory.search.text.foreign_dates import DIGIT, MAX_MENTIONS
from longmemory.search.text.periods import WEEKDAYS, Days, Mention, days, months, shifted

__all__ = ["Mention", "mentioned"]

YEARS_BACK = 3  # how far back a date without a year may lie

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTHS = [name[:3] for name in _MONTH_NAMES]
_NUMBERS = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen"),
)
_COUNTS = {word: count for count, word in enumerate(_NUMBERS, 1)}
_COUNTS |= {"a": 1, "an": 1, "couple of": 2, "couple": 2, "few": 3, "several": 4}
_COUNTS |= {"twenty": 20, "thirty": 30, "sixty": 60, "ninety": 90}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "fortnight": 14, "month": 30.4, "year": 365}
_NAMED_DAYS = {"day before yesterday": -2, "day after tomorrow": 2}
_NAMED_DAYS |= {"yesterday": -1, "last night": -1, "tomorrow": 1, "today": 0, "tonight": 0}
_NAMED_DAYS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_ANY_MONTH = "|".join([*_MONTH_NAMES, "sept", *_MONTHS])
_MONTH = rf"(?P<month>{_ANY_MONTH})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_TO = r"(?: ?[-–] ?| (?:to|until|till|through) )"
_LAST_DAY = _DAY.replace("<day>", "<last_day>")
_LAST_MONTH = _MONTH.replace("<month>", "<last_month>")
_YEAR = r"(?P<year>(?:19|20)\d\d)\b"
_AND_YEAR = rf"(?:,? ?(?:of )?{_YEAR})"
_WHEN = r"(?:in|of|during|since|from|until|early|mid|late|last|this)[ -]"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_UNIT = r"(?P<unit>day|weekend|week|month|year)"
# "The past week" and "in the last week" end today, and "last week" on a Sunday.
_ROLLING = r"(?:(?=past|\w+ fortnight)|(?:(?<=in the )|(?<=over the ))(?=last|next))"
_WEEKDAY = "|".join(WEEKDAYS)
_LENGTH = rf"(?P<unit>{'|'.join(_DAYS_IN)})"
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(_COUNTS)})"


Reader = Callable[[re.Match[str], date], list[Days]]


def mentioned(text: str, today: date) -> Iterator[Mention]:
    lower = text.lower().replace("’", "'")
    words = foreign_dates.words_of(lower)
    for pattern, read in _forms_for(_NEEDED & words):
        for match in islice(pattern.finditer(lower), MAX_MENTIONS):
            # Struck out, so that "9 March 2025" is not also "March 2025".
            lower = lower.replace(match[0], "|")
            with suppress(ValueError, OverflowError):  # 31 February; 9999 years ago
                yield Mention(match[0], read(match, today), read in _RELATIVE)
    yield from foreign_dates.mentioned(text, lower, words, today)


def _years(match: re.Match[str], today: date) -> range:
    if year := match.groupdict().get("year"):
        return range(int(year), int(year) + 1)
    return range(today.year - YEARS_BACK, today.year + 1)


def _month_number(month: str) -> int:
    return int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1


def _calendar_day(match: re.Match[str], today: date) -> list[Days]:
    month, day = _month_number(match["month"]), int(match["day"])
    return [days(date(year, month, day)) for year in _years(match, today)]


def _calendar_span(match: re.Match[str], today: date) -> list[Days]:
    """From one day through another. A year that is given is the last day's."""
    named = [_month_number(name) for name in (match["month"], match["last_month"]) if name]
    first, last = (named[0], int(match["day"])), (named[-1], int(match["last_day"]))
    if first > last and named[0] == named[-1]:
        raise ValueError(match[0])
    return [
        Days(date(year - (first > last), *first), date(year, *last) + timedelta(1))
        for year in _years(match, today)
    ]


def _day_or_month_first(match: re.Match[str], today: date) -> list[Days]:
    one, other, year = map(int, match.groups())
    orders = {(one, other), (other, one)}
    return [days(date(year, month, day)) for month, day in sorted(orders) if month <= 12]


def _calendar_month(match: re.Match[str], today: date) -> list[Days]:
    return [months(year, _month_number(match["month"])) for year in _years(match, today)]


def _season(match: re.Match[str], today: date) -> list[Days]:
    return [months(year, _SEASONS[match["season"]], 3) for year in _years(match, today)]


def _last_season(match: re.Match[str], today: date) -> list[Days]:
    seasons = [months(today.year - ago, _SEASONS[match["season"]], 3) for ago in range(3)]
    return [next(season for season in seasons if season.after <= today)]


def _calendar_year(match: re.Match[str], today: date) -> list[Days]:
    return [months(int(match["year"]), 1, 12)]


def _named_day(match: re.Match[str], today: date) -> list[Days]:
    return [shifted(today, "day", _NAMED_DAYS[match[0]])]


def _ago(match: re.Match[str], today: date) -> list[Days]:
    return [shifted(today, match["unit"], -_count(match))]


def _ahead(match: re.Match[str], today: date) -> list[Days]:
    return [shifted(today, match["unit"], _count(match))]


def _span(match: re.Match[str], today: date) -> list[Days]:
    """So many days up to today or from today, which is among them."""
    length = ceil(_count(match) * _DAYS_IN[match["unit"]])
    return [days(today - timedelta(length if _STEPS[match["step"]] < 0 else 0), length + 1)]


def _since(match: re.Match[str], today: date) -> list[Days]:
    first = shifted(today, match["unit"].replace("yesterday", "day"), -1).first
    return [Days(first, today + timedelta(1))]


def _count(match: re.Match[str]) -> int:
    spelt = match.groupdict().get("count") or "1"
    return _COUNTS.get(spelt) or int(spelt)


def _last_or_next(match: re.Match[str], today: date) -> list[Days]:
    return [shifted(today, match["unit"], _STEPS[match["step"]])]


def _weekday(match: re.Match[str], today: date) -> list[Days]:
    return [shifted(today, match["weekday"], _STEPS.get(match["step"], -1))]


class Form(NamedTuple):
    pattern: str
    read: Reader
    needs: list[Set[str]]  # A text must have a word of each. Most have none, and cost no search.


_DIGITS, _A_MONTH, _A_SEASON = {DIGIT}, set(_ANY_MONTH.split("|")), set(_SEASONS)
_A_UNIT = {unit + plural for unit in [*_DAYS_IN, "weekend"] for plural in ("", "s")}
_A_DAY = {name.split()[-1] for name in _NAMED_DAYS}
_A_STEP = set(_STEPS)

# Most exact first. A bare "may" or "2041" is no date: it needs a day, a year or a preposition.
_FORMS = [
    Form(
        r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)", _calendar_day, [_DIGITS]
    ),
    Form(
        r"(?:(?P<year>\d{4})[年년] ?)?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日号일]",
        _calendar_day,
        [_DIGITS, set("月월")],
    ),
    Form(r"\b(\d\d?)[/.](\d\d?)[/.](\d{4})\b", _day_or_month_first, [_DIGITS]),
    *(
        Form(
            rf"\b{start}{first}{to}(?:the )?{last}{_AND_YEAR}?", _calendar_span, [*needs, _A_MONTH]
        )
        for start, to, needs in [
            ("between (?:the )?", " and ", [{"between"}]),
            ("", _TO, [_DIGITS]),
        ]
        for first, last in [
            (rf"{_DAY}(?: (?:of )?{_MONTH})?", rf"{_LAST_DAY} (?:of )?{_LAST_MONTH}"),
            (rf"{_MONTH} {_DAY}", rf"(?:{_LAST_MONTH} )?{_LAST_DAY}(?! ?[ap]m\b|:\d)"),
        ]
    ),
    Form(rf"\b{_DAY} (?:of )?{_MONTH}{_AND_YEAR}?", _calendar_day, [_DIGITS, _A_MONTH]),
    Form(rf"\b{_MONTH} (?:the )?{_DAY}{_AND_YEAR}?", _calendar_day, [_DIGITS, _A_MONTH]),
    Form(rf"\b{_MONTH}{_AND_YEAR}", _calendar_month, [_DIGITS, _A_MONTH]),
    Form(r"(?:(?P<year>\d{4})年)?(?<!\d)(?P<month>1[0-2]|0?[1-9])月", _calendar_month, [{"月"}]),
    Form(rf"\b{_SEASON}{_AND_YEAR}", _season, [_DIGITS, _A_SEASON]),
    Form(rf"\b{_WHEN}{_YEAR}", _calendar_year, [_DIGITS]),
    Form(rf"\b{_WHEN}{_MONTH}", _calendar_month, [_A_MONTH]),
    Form(
        rf"\bsince (?:last )?(?P<unit>yesterday|weekend|week|month|{_WEEKDAY})\b",
        _since,
        [{"since"}],
    ),
    Form(rf"\b(?:{'|'.join(_NAMED_DAYS)})", _named_day, [_A_DAY]),
    Form(rf"\b{_COUNT} {_UNIT}s? ago\b", _ago, [{"ago"}]),
    Form(rf"\b{_COUNT} {_UNIT}s? from now\b", _ahead, [{"now"}, _A_UNIT]),
    # "The last three days of the trip" are not counted from today.
    Form(rf"\b(?!this){_STEP} {_COUNT} {_LENGTH}s?\b(?! of\b)", _span, [_A_STEP, _A_UNIT]),
    Form(
        rf"\b{_ROLLING}{_STEP} {_LENGTH}s?\b(?! of\b)",
        _span,
        [{"past", "fortnight", "in", "over"}, _A_UNIT],
    ),
    # "The last day" is not yesterday.
    Form(rf"\b{_STEP} (?!day){_UNIT}\b", _last_or_next, [_A_STEP, _A_UNIT]),
    Form(rf"\blast {_SEASON}\b", _last_season, [_A_SEASON]),
    Form(rf"\b(?P<step>last|on|this|next) (?P<weekday>{_WEEKDAY})\b", _weekday, [set(WEEKDAYS)]),
]
_RELATIVE = {_named_day, _ago, _ahead, _span, _since, _last_or_next}
_NEEDED = frozenset(word for form in _FORMS for words in form.needs for word in words)


@lru_cache(maxsize=1024)
def _forms_for(words: frozenset[str]) -> list[tuple[re.Pattern[str], Reader]]:
    possible = (form for form in _FORMS if all(words & needed for needed in form.needs))
    return [(re.compile(form.pattern, re.ASCII), form.read) for form in possible]
