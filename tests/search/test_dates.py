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
        ("past 7 days", "2026-06-10/2026-06-17"),
        ("the last couple of weeks", "2026-06-03/2026-06-17"),
        ("last 24 hours", "2026-06-16/2026-06-17"),
        ("over the past week", "2026-06-10/2026-06-17"),
        ("in the last week", "2026-06-10/2026-06-17"),
        ("next three days", "2026-06-17/2026-06-20"),
        ("since Monday", "2026-06-15/2026-06-17"),
        ("tonight", "2026-06-17/2026-06-17"),
        ("the day after tomorrow", "2026-06-19/2026-06-19"),
        ("two days from now", "2026-06-19/2026-06-19"),
        ("this Friday", "2026-06-19/2026-06-19"),
        ("3-9 March", "2026-03-03/2026-03-09"),
        ("March 3 to April 2", "2026-03-03/2026-04-02"),
        ("between the 3rd and the 9th of March", "2026-03-03/2026-03-09"),
        ("March 3 - 9 pm", "2026-03-03/2026-03-03"),
        ("어제는 비가 왔다", "2026-06-16/2026-06-16"),
        ("3일 전에", "2026-06-14/2026-06-14"),
        ("3월 9일", "2026-03-09/2026-03-09"),
        ("今天", "2026-06-17/2026-06-17"),
        ("昨天", "2026-06-16/2026-06-16"),
        ("三天前", "2026-06-14/2026-06-14"),
        ("一昨日", "2026-06-15/2026-06-15"),
        ("３日前", "2026-06-14/2026-06-14"),
        ("上周", "2026-06-08/2026-06-14"),
        ("เมื่อวานฝนตก", "2026-06-16/2026-06-16"),
        ("Вчера шёл дождь", "2026-06-16/2026-06-16"),
        ("vor zwei Wochen", "2026-06-01/2026-06-07"),
        ("letzten Montag", "2026-06-15/2026-06-15"),
        ("pasado mañana", "2026-06-19/2026-06-19"),
        ("Hoy comí paella", "2026-06-17/2026-06-17"),
        ("aujourd’hui", "2026-06-17/2026-06-17"),
        ("Hier, nous avons mangé chez elle", "2026-06-16/2026-06-16"),
        ("heute Morgen", "2026-06-17/2026-06-17"),
        ("vcera", "2026-06-16/2026-06-16"),
        ("Leo nimekula wali", "2026-06-17/2026-06-17"),
        ("i går", "2026-06-16/2026-06-16"),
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
        "the last three days of the trip",
        "Leo",
        "Met Leo at the station",
        "Jana Novak called",
        "Eleni called",
        "Hoy Street",
        "my ma is a sot",
        "Ich bin hier",
        "Guten Morgen",
        "Corro por la mañana",
        "目前天气很好",
        "3일 전화했다",
        "2025年前",
    ],
)
def test_a_look_alike_is_no_date(text):
    assert latest_readings(text) == []


def test_a_date_without_a_year_may_be_of_an_earlier_one():
    ((_, readings, _),) = mentioned("in June", TODAY)
    assert [days.first.year for days in readings] == [2023, 2024, 2025, 2026]


PIECES = (
    "0 1 29 31 99 0000 2024 9999 - / . 年 月 日 feb may in last next year week days ago a winter"
    " past to since between and 前 전 일 vor Tagen hier"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES.split(), *" " * 12]), max_size=12), st.dates())
def test_any_text_on_any_day_gives_only_real_periods(pieces, today):
    for _, readings, _ in mentioned("".join(pieces), today):
        assert all(first < after for first, after in readings)


def test_a_word_for_both_yesterday_and_tomorrow_has_both_readings():
    ((_, readings, _),) = mentioned("कल", TODAY)
    assert [days.first.day for days in readings] == [16, 18]
