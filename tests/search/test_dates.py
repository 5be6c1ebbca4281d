from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longmemory.search.text.dates import mentioned

TODAY = date(2026, 6, 17)  # a Wednesday


def latest_readings(text):
    days = [readings[-1] for _, readings, _ in mentioned(text, TODAY) if readings]
    return [f"{first}/{after - timedelta(1)}" for first, after in days]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("on 9 March 2025", "2025-03-09/2025-03-09"),
        ("the 9th of Mar., 2025", "2025-03-09/2025-03-09"),
        ("March 9, 2025", "2025-03-09/2025-03-09"),
        ("at 2025-03-09T10:00", "2025-03-09/2025-03-09"),
        ("25.03.2025", "2025-03-25/2025-03-25"),
        ("3/25/2025", "2025-03-25/2025-03-25"),
        ("在2025年3月9日", "2025-03-09/2025-03-09"),
        ("May 2nd", "2026-05-02/2026-05-02"),
        ("December 2025", "2025-12-01/2025-12-31"),
        ("in May", "2026-05-01/2026-05-31"),
        ("last summer", "2025-06-01/2025-08-31"),
        ("last winter", "2025-12-01/2026-02-28"),
        ("winter 2024", "2024-12-01/2025-02-28"),
        ("back in 2019", "2019-01-01/2019-12-31"),
        ("Yesterday", "2026-06-16/2026-06-16"),
        ("the day before yesterday", "2026-06-15/2026-06-15"),
        ("last week", "2026-06-08/2026-06-14"),
        ("last weekend", "2026-06-13/2026-06-14"),
        ("last Wednesday", "2026-06-10/2026-06-10"),
        ("next Friday", "2026-06-19/2026-06-19"),
        ("six months ago", "2025-12-01/2025-12-31"),
        ("3 days ago", "2026-06-14/2026-06-14"),
    ],
)
def test_a_date_is_read_once(text, days):
    assert latest_readings(text) == [days]


@pytest.mark.parametrize(
    "text",
    [
        "locker 2041",
        "may I have the sun cream?",
        "900000 years ago",
        "9999 years ago",
        "31 February 2025",
        "2025-13-01",
        "10 marbles in marching order",
    ],
)
def test_a_look_alike_is_no_date(text):
    assert latest_readings(text) == []


def test_a_date_without_a_year_may_be_of_an_earlier_one():
    ((_, readings, _),) = mentioned("in June", TODAY)
    assert [days.first.year for days in readings] == [2023, 2024, 2025, 2026]


PIECES = (
    "0 1 29 31 99 0000 2024 9999 - / . 年 月 日 feb may in last next year week days ago a winter"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=12), st.dates())
def test_any_text_on_any_day_gives_only_real_periods(pieces, today):
    for _, readings, _ in mentioned("".join(pieces), today):
        assert all(first < after for first, after in readings)
