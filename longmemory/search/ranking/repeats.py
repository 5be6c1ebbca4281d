"""Near-identical notes take one place among the results. The others only fill what is left.

Notes with one `wording` differ only in case, punctuation and articles. Reports of one `series`,
such as "Run 7: 120 tests passed", differ in their numbers. They count as repeats only when the
query asks how to do something, since any other query may want each of them. A chat line or a keyed
memory has neither.
"""

import re

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.scoring import best_of_each, distinct

_HOW_TO = re.compile(r"\bhow (?:to|(?:can|do|should|would) (?:i|we|you))\b", re.IGNORECASE)
_DIGIT = re.compile(r"\d")


def repeat_keys(e: Evidence) -> Ints:
    """A number that repeats share, or zero."""
    asks_how = _HOW_TO.search(e.query.text) and not _DIGIT.search(e.query.text)
    return e.entries.series if asks_how and not e.query.periods else e.entries.wording


def best_without_repeats(e: Evidence, scores: Floats, count: int) -> list[int]:
    rows, keys = best_of_each(e.timeline.result, scores, count), repeat_keys(e)
    shared = list(filter(None, keys[rows].tolist()))
    if len(set(shared)) == len(shared):
        return rows
    varied = best_of_each(np.where(keys, keys, e.timeline.result), scores, count)
    return distinct(e.timeline.result, varied + rows)[:count]
