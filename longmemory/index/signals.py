"""The reasons to rank an entry high or low. A score is their sum, by the weights in weights.json.

Each gives one number an entry, or None when the query gives it nothing to go by.
"""

from collections.abc import Callable

import numpy as np

from longmemory.index.arrays import Floats, Mask, best
from longmemory.index.cues import Cue
from longmemory.index.evidence import Evidence

DAY = 24 * 60 * 60
DAYS_AFTER, DAYS_BEFORE = 7, 3  # people tell of a day for a while after it, and a little before
SHORT_CHARS = 400

Signal = Callable[[Evidence], Floats | Mask | None]
SIGNALS: dict[str, Signal] = {}


def signal(function: Signal) -> Signal:
    SIGNALS[function.__name__] = function
    return function


# The entry's own words


@signal
def exact_words(e: Evidence) -> Floats:
    return e.shares @ e.exact


@signal
def every_word(e: Evidence) -> Floats:
    return (e.shares @ e.exact) ** 4 / np.sqrt(max(len(e.shares), 1), dtype=np.float32)


@signal
def similar_words(e: Evidence) -> Floats:
    return e.coverage


@signal
def bm25(e: Evidence) -> Floats:
    """As a share of the best entry's."""
    return e.bm25 / max(e.bm25.max(), 1e-9)


@signal
def bm25_beyond_english(e: Evidence) -> Floats | None:
    """Words have to do the work of meaning too where the vectors can't."""
    return (1 - e.query.english) * bm25(e) if e.query.english < 1 else None


# The conversation around it


@signal
def words_in_window(e: Evidence) -> Floats:
    return e.window_coverage


@signal
def rare_words_in_window(e: Evidence) -> Floats:
    """Favours the query's words that few entries have anything like."""
    rarities = e.word_weights[e.key_words] / np.sqrt(e.soft.sum(axis=1) + 1)
    return rarities / max(rarities.sum(), 1e-9) @ e.window


@signal
def crowded_window(e: Evidence) -> Floats:
    """The last words of a query add less than the first."""
    return e.window_coverage**2


@signal
def answers_matching_question(e: Evidence) -> Floats:
    return e.timeline.nearby(e.coverage * e.timeline.has(Cue.QUESTION), -1)


@signal
def words_in_sitting(e: Evidence) -> Floats:
    return e.timeline.best_of_sitting(e.window_coverage)


# Meaning


@signal
def meaning(e: Evidence) -> Floats:
    return e.meaning


@signal
def meaning_of_neighbours(e: Evidence) -> Floats:
    nearby = e.timeline.nearby
    return nearby(e.meaning, -2) + nearby(e.meaning, -1) + nearby(e.meaning, 1)


@signal
def meaning_of_sitting(e: Evidence) -> Floats:
    return e.timeline.best_of_sitting(e.meaning)


@signal
def meaning_by_length(e: Evidence) -> Floats:
    """A long text is a little like everything."""
    return e.meaning * e.timeline.relative_length


@signal
def meaning_for_advice(e: Evidence) -> Floats | None:
    """What bears on a request for advice seldom shares its words."""
    return e.meaning if e.asks(Cue.ASKS_ADVICE) else None


@signal
def linked_to_best(e: Evidence) -> Floats | None:
    """Shares rare words with the best matches: one line names the hotel, another describes it."""
    if e.query.english > 0.5:
        return None
    links = np.zeros(len(e.timeline), np.float32)
    for corpus, first in zip(e.matches.corpora, e.matches.first_rows, strict=True):
        scores, part = (each[first : first + len(corpus)] for each in (bm25(e), links))
        for row in best(scores, 3):
            shared = corpus.shared_rare_words(row, e.query.terms.terms)
            np.maximum(part, shared / (1 + shared) * scores[row] ** 2, out=part)
    return links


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
    return e.timeline.has(Cue.ASSISTANT)


@signal
def assistant_for_recap(e: Evidence) -> Floats | None:
    return e.timeline.has(Cue.ASSISTANT) if e.asks(Cue.ASKS_RECAP) else None


@signal
def named_date(e: Evidence) -> Floats | None:
    """Happened at a time that the query names, or near it."""
    if not e.query.periods:
        return None
    start, end, exactness = _periods(e)
    days = e.entries.occurred_at / DAY
    distance = np.maximum(np.maximum((start - days) / DAYS_BEFORE, (days - end) / DAYS_AFTER), 0)
    return (exactness * np.exp(-distance, dtype=np.float32)).max(axis=0)


@signal
def tells_of_named_date(e: Evidence) -> Floats | None:
    """Speaks of that time, as "yesterday" does a day later."""
    if not e.query.periods:
        return None
    start, end, exactness = _periods(e)
    first, until = e.entries.tells_from / DAY, e.entries.tells_until / DAY
    fits = (first < end) & (until > start) & (until - first <= 31 + 8 * (end - start))
    return (exactness * fits).max(axis=0)


def _periods(e: Evidence) -> tuple[Floats, Floats, Floats]:
    """As columns of days. A named day says more than a named year."""
    start, end = np.array(e.query.periods).T[..., None] / DAY
    return start, end, 1 / (1 + np.log1p(end - start) / 3)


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
    if not e.asks(Cue.ASKS_ADVICE):
        return None
    return e.timeline.has(Cue.STANCE) * (e.entries.text_chars < SHORT_CHARS)


@signal
def question(e: Evidence) -> Floats:
    return e.timeline.has(Cue.QUESTION)


@signal
def first_person(e: Evidence) -> Floats:
    return e.timeline.has(Cue.FIRST_PERSON)


@signal
def length(e: Evidence) -> Floats:
    return e.timeline.relative_length


@signal
def unusual_length(e: Evidence) -> Floats:
    return e.timeline.relative_length**2


@signal
def later_passage(e: Evidence) -> Mask:
    """A long text has many chances to match."""
    return e.entries.start > 0


@signal
def says_something_new(e: Evidence) -> Floats:
    return np.log1p(np.concatenate([corpus.rare_words for corpus in e.matches.corpora]))
