"""Whether a message needs memory at all, going by its wording and by what it matches."""

import numpy as np

from longmemory.search.arrays import Floats
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.text.cues import Cue
from longmemory.search.understanding.networks import log_odds

PLEASANTRIES = frozenset(
    """hi hello hey hiya heya howdy yo greetings good morning afternoon evening night thanks thank
    cheers bye goodbye""".split()  # noqa: SIM905
)
CERTAIN = 3.0  # log-odds from the wording that need no second opinion
ANSWERS = 0.65  # the share of its words
SILENT_BELOW = -1.0


def needs_memory(e: Evidence) -> bool:
    """In doubt it does."""
    if _is_pleasantry(e):
        return False  # "Hi" matches "Hi, I'm Noor" in full, and still needs nothing.
    is_plain = e.query.judgement.odds.personal > CERTAIN or e.named or e.asks_about_date
    if is_plain or not e.is_judged or has_answer(e):
        return True
    return bool(log_odds("need", features(e)) > SILENT_BELOW)


def _is_pleasantry(e: Evidence) -> bool:
    words = {each.word.lower for each in e.query.words}
    return bool(words) and words <= PLEASANTRIES and e.query.judgement.odds.personal < 0


def has_answer(e: Evidence) -> bool:
    """A note on its very subject matters even to a general question. Small talk on it doesn't."""
    if np.count_nonzero(e.query.content_words) < 2:
        return False
    in_notes = e.coverage * (1 - e.timeline.has(Cue.SPEAKER))
    return bool(max(in_notes.max(), (e.exact_coverage * e.facts.probability).max()) > ANSWERS)


def features(e: Evidence) -> Floats:
    odds, facts = e.query.judgement.odds, e.facts.probability
    matches = np.stack([e.exact_coverage, e.coverage, e.meaning, e.dependence])
    wording = [
        odds.personal / 3,
        odds.request / 3,
        np.log1p(len(e.key_words)),
        e.asks(Cue.FIRST_PERSON),
    ]
    return np.concatenate([wording, 2 * (matches * facts).max(axis=1)], dtype=np.float32)
