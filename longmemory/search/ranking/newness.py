"""Where memories say the same, or match about equally, the newer one answers."""

import numpy as np

from longmemory.search.arrays import Floats, Ints, Mask, best
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import FOUND
from longmemory.search.ranking.signals import assistant

ABOUT_EQUAL = 4.5  # in the sum of the signals, where a good match has about twelve
HEAD = 10  # further down, a shared word is often chance, so the texts must be alike too
ALIKE = 0.8
AS_FACTUAL = 0.45
CONTENDERS = 512


def newer_first(evidence: Evidence, scores: Floats) -> Floats:
    """Numbers to sort by: entries that match the same words about equally go in order of age."""
    has_words = _content_words(evidence) >= FOUND**2
    rows = np.flatnonzero(has_words.any(axis=0))
    if len(rows) < 2:
        return scores
    rows = rows[best(scores[rows], CONTENDERS)]
    kinds = _kinds_of_match(evidence, has_words, rows)
    by_kind = kinds.argsort(kind="stable")  # and in each kind, the best first
    rows, kinds = rows[by_kind], kinds[by_kind]
    equal = _about_equal(evidence, scores, rows, leaders=rows[kinds.searchsorted(kinds)])
    rows, kinds = rows[equal], kinds[equal]
    by_age = np.lexsort((-rows, -evidence.entries.occurred_at[rows], kinds))
    places = scores.copy()
    places[rows[by_age]] = scores[rows]
    return places


def newest_copies(evidence: Evidence, rows: list[int], passing: Mask, pinned: Mask) -> list[int]:
    """Of identical texts the newest is shown, unless another is pinned or of the date asked for."""
    timeline, shown = evidence.timeline, list(rows)
    results = timeline.result[rows].tolist()
    if repeated := [at for at, result in enumerate(results) if result in timeline.repeated_texts]:
        claims = [evidence.entries.occurred_at, evidence.fits_named_date, pinned]
        for place in repeated:
            copies = timeline.same_text(rows[place])
            copies = copies[passing[copies]]
            shown[place] = copies[np.lexsort([claim[copies] for claim in claims])[-1]]
    return shown


def _content_words(evidence: Evidence) -> Floats:
    return evidence.exact[evidence.reported[evidence.key_words]]


def _kinds_of_match(evidence: Evidence, has_words: Mask, rows: Ints) -> Ints:
    """One number for the words, the speaker and the date that an entry matches."""
    kinds = (1 << np.arange(len(has_words))) @ has_words[:, rows]
    by_parts = _by_parts(evidence, has_words)
    flags = assistant(evidence), evidence.fits_named_date, by_parts
    for flag in (*evidence.named.values(), *flags):
        kinds = 2 * kinds + (flag[rows] > 0)
    return kinds


def _by_parts(evidence: Evidence, has_words: Mask) -> Mask:
    """Entries with a look-alike of a word, as "AB12X" is of "AB13X", and not the word itself."""
    matches, terms = evidence.matches, evidence.matches.query.terms
    if not terms.is_part.any():
        return np.zeros(has_words.shape[1], bool)
    is_key = np.bincount(evidence.key_words, minlength=len(evidence.reported)) > 0
    content = (is_key & evidence.reported)[terms.word]
    rows = matches.row[(content & ~terms.is_part)[matches.term]]
    return np.bincount(rows, minlength=has_words.shape[1]) < has_words.sum(axis=0)


def _about_equal(evidence: Evidence, scores: Floats, rows: Ints, leaders: Ints) -> Mask:
    own, words = scores[rows], evidence.entries.words
    close = own > scores[leaders] - ABOUT_EQUAL
    # "Could not find my passport number" has the words of the fact, and doesn't replace it.
    close &= evidence.facts.probability[rows] >= AS_FACTUAL * evidence.facts.probability[leaders]
    equal = close & ((own >= scores[best(scores, HEAD)[-1]]) | (rows == leaders))
    as_long = 5 * abs(words[rows] - words[leaders]) <= words[leaders] + 5
    if (doubtful := close & as_long & ~equal).any():
        equal[doubtful] = evidence.likeness(rows[doubtful], leaders[doubtful]) > ALIKE
    return equal
