"""The reasons to rank an entry high or low. A score is their sum, by the weights in weights.json.

Each gives one number an entry, or None when the query gives it nothing to go by.
"""

from collections.abc import Callable
from functools import reduce
from math import log1p
from typing import TypeVar

import numpy as np

from longmemory.search.arrays import Floats, Mask, as_shares, best, joined
from longmemory.search.ranking.evidence import DAY, Evidence
from longmemory.search.text.cues import Cue

DAYS_AFTER, DAYS_BEFORE = 7, 3  # people tell of a day for a while after it, and a little before
SHORT_CHARS = 400
SMALL_STORE = 50
LINKING_ENTRIES = 3

Signal = Callable[[Evidence], Floats | Mask | None]
SomeSignal = TypeVar("SomeSignal", bound=Signal)
SIGNALS: dict[str, Signal] = {}


def signal(function: SomeSignal) -> SomeSignal:
    SIGNALS[function.__name__] = function
    return function


# The entry's own words


@signal
def similar_words(e: Evidence) -> Floats:
    """The first of the query's words to be covered add more than the last."""
    return np.sqrt(e.coverage)


@signal
def word_in_small_store(e: Evidence) -> Floats:
    """Among a few memories, a shared word is seldom chance."""
    smallness = 1 / (1 + (e.matches.stats.entries / SMALL_STORE) ** 2)
    return np.sqrt(e.exact_coverage) * smallness


@signal
def words_without_vectors(e: Evidence) -> Floats | None:
    """Where the word vectors say nothing, BM25 takes their place."""
    if e.query.vector_share == 1:
        return None
    return e.bm25 * ((1 - e.query.vector_share) / max(float(e.bm25.max()), 1e-9))


@signal
def linked_to_best(e: Evidence) -> Floats | None:
    """Shares rare words with the best matches: one line names the hotel, another describes it."""
    if e.query.vector_share > 0.5:
        return None
    guess = e.window_coverage + e.coverage + e.bm25 - 0.3 * assistant(e)
    links = np.zeros(len(e.timeline), np.float32)
    for row in best(guess, LINKING_ENTRIES):
        shared, trust = e.shared_rare_words(row), np.exp(2 * (guess[row] - guess.max()))
        np.maximum(links, trust * np.tanh(2 * shared), out=links)
    links[guess.argmax()] = links.max()  # A line must not outrank the best match by resembling it.
    return links


# The conversation around it


@signal
def words_in_window(e: Evidence) -> Floats:
    return np.sqrt(e.window_coverage)


@signal
def whole_query_in_window(e: Evidence) -> Floats:
    """Favours the query's words that few entries have anything like."""
    rarities = e.word_weights[e.key_words] / np.sqrt(e.soft.sum(axis=1) + 1)
    return as_shares(rarities) @ e.window


@signal
def answers_matching_question(e: Evidence) -> Floats:
    return e.timeline.previous((e.coverage + e.meaning) * e.timeline.has(Cue.QUESTION))


@signal
def words_in_session(e: Evidence) -> Floats:
    return e.timeline.best_of_session(e.window_coverage)


@signal
def opens_session(e: Evidence) -> Floats:
    """People bring their news first."""
    return e.timeline.earliness


# Meaning


@signal
def meaning(e: Evidence) -> Floats:
    """Against the closest entry's, since some queries are close to nothing."""
    return e.meaning / (max(float(e.meaning.max()), 0) + 0.15)


@signal
def meaning_of_neighbours(e: Evidence) -> Floats:
    before = e.timeline.previous(e.meaning)
    return e.timeline.previous(before) + before + e.timeline.next(e.meaning)


@signal
def meaning_of_session(e: Evidence) -> Floats:
    """The session's closest entry, more so if it stands out from the rest."""
    return e.timeline.best_of_session(e.meaning) - 0.7 * e.timeline.mean_of_session(e.meaning)


@signal
def meaning_by_length(e: Evidence) -> Floats:
    """A long text is a little like everything."""
    return e.meaning * e.timeline.relative_length


@signal
def meaning_for_advice(e: Evidence) -> Floats | None:
    """What bears on a request for advice seldom shares its words."""
    return e.meaning if e.asks(Cue.ASKS_ADVICE) else None


# Lasting facts


@signal
def fact_in_area(e: Evidence) -> Floats | None:
    """Counts for less where many facts are in that area, or where something has the words."""
    if not e.is_judged or e.asks_about_date:
        return None
    strengths = e.dependence**2
    return strengths * ((1.1 - e.coverage.max()) / (1 + strengths.sum() / 3))


@signal
def fact_in_area_for_request(e: Evidence) -> Floats | None:
    if not e.is_judged or e.asks_about_date:
        return None
    return e.dependence * (e.is_request * (1 - e.coverage.max()))


@signal
def words_for_request(e: Evidence) -> Floats | None:
    """What a request depends on seldom has its words, so they count for less."""
    return e.window_coverage * e.is_request if e.is_judged else None


@signal
def changes_a_match(e: Evidence) -> Floats:
    """ "We got the keys in Bristol" answers what "I live in Leeds" matches."""
    old, new, chances = e.facts.links
    gains = np.maximum((e.coverage[old] + e.meaning[old]) - (e.coverage[new] + e.meaning[new]), 0)
    return np.bincount(new, chances * gains, len(e.timeline))


# Who and when


@signal
def named_speaker(e: Evidence) -> Mask | None:
    """Said by, or starts with, someone whom the query names."""
    return np.logical_or.reduce(list(e.named.values())) if e.named else None


@signal
def first_named_speaker(e: Evidence) -> Mask | None:
    """Of two people in a question, the first is usually its subject."""
    return next(iter(e.named.values()), None)


@signal
def assistant(e: Evidence) -> Floats:
    return e.timeline.is_assistant


@signal
def assistant_for_recap(e: Evidence) -> Floats | None:
    return assistant(e) if e.asks(Cue.ASKS_RECAP) else None


@signal
def further_assistant_line(e: Evidence) -> Floats | None:
    """Past its best two, the assistant's advice would crowd out what users say of themselves."""
    if not e.asks(Cue.FIRST_PERSON) or e.asks(Cue.ASKS_RECAP):
        return None
    further = assistant(e).copy()
    further[best(further * (2 + e.coverage + e.meaning), 2)] = 0
    return further


@signal
def within_named_date(e: Evidence) -> Floats | None:
    return _best_date(e, lambda start, end: e.entries.within([(start, end)]))


@signal
def near_named_date(e: Evidence) -> Floats | None:
    def nearness(start: float, end: float) -> Floats:
        early, late = start - e.entries.occurred_at, e.entries.occurred_at - end
        days = np.maximum(early / DAYS_BEFORE, late / DAYS_AFTER) / DAY
        return np.exp(-days.clip(0, 20), dtype=np.float32)

    return _best_date(e, nearness)


@signal
def tells_of_named_date(e: Evidence) -> Floats | None:
    return _best_date(e, e.entries.tell_of)


def _best_date(e: Evidence, fit: Callable[[float, float], Floats | Mask]) -> Floats | None:
    """A named day says more than a named year."""
    fits = (
        fit(start, end) / (1 + log1p((end - start) / DAY) / 3) for start, end in e.query.periods
    )
    return reduce(np.maximum, fits) if e.query.periods else None


# The kind of sentence


@signal
def time_for_when(e: Evidence) -> Floats | None:
    return e.timeline.has(Cue.TIME) if e.asks(Cue.ASKS_WHEN) else None


@signal
def number_for_how_many(e: Evidence) -> Floats | None:
    return e.timeline.has(Cue.QUANTITY) if e.asks(Cue.ASKS_QUANTITY) else None


@signal
def name_for_which(e: Evidence) -> Floats | None:
    return e.timeline.has(Cue.NAME) if e.asks(Cue.ASKS_NAME) else None


@signal
def stance_for_advice(e: Evidence) -> Floats | None:
    """A short statement of taste or need."""
    is_short = e.entries.text_chars < SHORT_CHARS
    return e.timeline.has(Cue.STANCE) * is_short if e.asks(Cue.ASKS_ADVICE) else None


@signal
def question(e: Evidence) -> Floats:
    return e.timeline.has(Cue.QUESTION)


@signal
def speaks_of_self(e: Evidence) -> Floats:
    """In a chat, people tell of themselves between much small talk."""
    return e.timeline.has(Cue.FIRST_PERSON | Cue.SPEAKER)


@signal
def unusual_length(e: Evidence) -> Floats:
    return e.timeline.relative_length**2


@signal
def later_passage(e: Evidence) -> Mask:
    """A long text has many chances to match."""
    return e.entries.start > 0


@signal
def says_something_new(e: Evidence) -> Floats:
    return joined([corpus.novelty for corpus in e.matches.corpora])
