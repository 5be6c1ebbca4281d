"""Each signal prefers the line marked with a star to every other."""

from datetime import timedelta

import numpy as np
import pytest

from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Source
from longmemory.search.ranking.scoring import WEIGHTS
from longmemory.search.ranking.signals import SIGNALS
from longmemory.search.storage.corpus import Corpus, Row
from longmemory.search.text.analysis import analyse
from longmemory.search.text.query import Query
from tests.search.shelf import NOW

PAUSE = "(a day passes)"
LONG = "We talked about the garden for a while. "
CHAT = ["Bob: hi", "Cy: hi", "Cy: yes", "Cy: no"]
CASES = {
    "similar_words": ("dog", ["Bought a lamp", "*Bought a puppy"]),
    "word_in_small_store": ("dog", ["Bought a puppy", "*Bought a dog"]),
    "words_without_vectors": ("花生", ["我喜欢花园", "*我对花生过敏"]),
    "linked_to_best": ("酒店", ["*酒店叫海景楼", "*海景楼非常安静", "明天下雨"]),
    "words_in_window": ("red kayak", ["red", PAUSE, "It is red", "*My kayak"]),
    "whole_query_in_window": ("red kayak", ["red", PAUSE, "red", PAUSE, "*kayak"]),
    "answers_matching_question": ("pets", ["Pets.", "Yes", PAUSE, "Any pets?", "*Two"]),
    "words_in_session": ("kayak", ["Hello", PAUSE, "*Hello", "*Yes", "*No", "*A kayak"]),
    "opens_session": ("", ["*Hello", "Yes", PAUSE, "*Hello again", "No"]),
    "meaning": ("seafood", ["Plays the cello", "*Allergic to shrimp"]),
    "meaning_of_neighbours": ("seafood", ["Cello", "Yes", PAUSE, "Shrimp and fish", "*Yes"]),
    "meaning_of_session": ("seafood", ["Cello", "Yes", PAUSE, "*Shrimp and fish", "*Yes"]),
    "meaning_by_length": ("garden", ["The garden", "*" + LONG * 9]),
    "meaning_for_advice": ("suggest some seafood", ["Plays the cello", "*Allergic to shrimp"]),
    "fact_in_area": ("book a table", ["I drive a van", "*I'm allergic to nuts", "Thanks"]),
    "fact_in_area_for_request": ("plan a workout", ["I live in Leeds", "*I have a bad knee"]),
    "words_for_request": ("plan a workout", ["Thanks", PAUSE, "*A workout plan"]),
    "changes_a_match": ("Leeds", ["I live in Leeds", PAUSE, "*We have moved to Bristol"]),
    "named_speaker": ("Ann and Cy", ["Bob: Ann", "*Ann: a", "*Ann: b", "*Ann: c", *["*Cy: d"] * 3]),
    "first_named_speaker": ("Ann and Cy", [*CHAT, "*Ann: a", "*Ann: b", "*Ann: c"]),
    "assistant": ("", ["User: hello", "*Assistant: hello"]),
    "assistant_for_recap": ("remind me", ["User: hello", "*Assistant: hello"]),
    "further_assistant_line": (
        "my kits",
        ["User: tea", *["Assistant: a kit"] * 2, "*Assistant: tea"],
    ),
    "within_named_date": ("18 June 2026", ["Rain", PAUSE, "*Sun", PAUSE, "Fog"]),
    "near_named_date": ("1 June 2026", ["*Rain", PAUSE, "Sun"]),
    "tells_of_named_date": ("16 June 2026", ["Rain this year", "*Rain yesterday"]),
    "time_for_when": ("when?", ["I swam", "*I swam last week"]),
    "number_for_how_many": ("how many?", ["Some cats", "*Three cats", "*12 cats"]),
    "name_for_which": ("where?", ["Went to town", "*Went to Ghent"]),
    "stance_for_advice": ("any ideas?", ["I saw meat", "*I never eat meat", "Never. " + LONG * 20]),
    "question": ("", ["Tea.", "*Tea?"]),
    "speaks_of_self": ("", ["Ann: nice one", "I swam", "*Ann: I swam"]),
    "unusual_length": ("", [LONG, LONG, "*Ok"]),
    "later_passage": ("", ["Short", "*" + LONG * 30]),
    "says_something_new": ("", [*["Thanks again"] * 4, "*Adopted a ferret"]),
}


def evidence_for(query, lines):
    rows, at = [], NOW
    for ref, line in enumerate(lines):
        at += timedelta(days=1) if line == PAUSE else timedelta(seconds=20)
        text = analyse(line.removeprefix("*"), occurred_at=at)
        if line != PAUSE:
            rows += [Row(0, ref, text.occurred_at, None, *passage) for passage in text.passages]
    return Evidence(Query(query, NOW), [Source(Corpus.of(rows))])


@pytest.mark.parametrize("name", SIGNALS)
def test_a_signal_prefers_what_it_is_named_for(name):
    query, lines = CASES[name]
    evidence = evidence_for(query, lines)
    values = np.full(len(lines), -np.inf)
    np.maximum.at(values, evidence.entries.ref, SIGNALS[name](evidence))
    starred = np.array([line.startswith("*") for line in lines])
    assert values[starred].min() > values[~starred].max()


def test_every_signal_has_a_weight():
    assert list(WEIGHTS) == list(SIGNALS)
    assert all(WEIGHTS.values())
