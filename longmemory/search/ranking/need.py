"""Whether a message needs memory at all, going by its wording and by what it matches."""

import numpy as np

from longmemory.search.arrays import Floats
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.text.cues import Cue
from longmemory.search.understanding.networks import log_odds

CERTAIN = 3.0  # log-odds from the wording that need no second opinion
SILENT_BELOW = -1.0


def needs_memory(e: Evidence) -> bool:
    """In doubt it does."""
    is_plain = e.query.judgement.odds.personal > CERTAIN or e.named or e.asks_about_date
    if is_plain or not e.is_judged:
        return True
    return bool(log_odds("need", features(e)) > SILENT_BELOW)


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
