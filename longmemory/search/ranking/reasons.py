"""Why a memory was found, in words for a person to read."""

import numpy as np

from longmemory.search.arrays import Ints
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.signals import named_speaker
from longmemory.search.understanding.areas import AREA_PHRASES

FACTS = [*(f"a lasting fact about {area}" for area in AREA_PHRASES), "a lasting fact"]
# Each reason's strength is scaled to reach one where it is plainly true.
PHRASES = [
    "has words of the query",
    "has similar words",
    "close in meaning",
    "beside a line that matches",
    "changes an earlier note",
    "from the time asked about",
    "by or about someone in the query",
]


def reasons(e: Evidence, rows: Ints, matched: list[list[str]]) -> list[list[str]]:
    """For each row, the strongest first."""
    exact, coverage, named = e.exact_coverage[rows], e.coverage[rows], named_speaker(e)
    strengths = np.zeros((len(PHRASES) + 1, len(rows)), np.float32)
    strengths[0] = np.array(list(map(bool, matched))) * (1 + 5 * exact)
    strengths[1] = 6 * (coverage - exact)
    strengths[2] = 4.5 * e.meaning[rows]
    strengths[3] = 4 * (e.window_coverage[rows] - coverage)
    strengths[4] = 2 * e.facts.ends_earlier[rows]
    strengths[5] = 2.5 * e.fits_named_date[rows] if e.query.periods else 0
    strengths[6] = 0 if named is None else 1.2 * named[rows]
    strengths[7] = (e.facts.probability[rows] > 0.5) * (1 + 3 * e.dependence[rows])
    orders = (-strengths).argsort(axis=0, kind="stable").T.tolist()
    counts, areas = (strengths >= 1).sum(axis=0).tolist(), e.facts.main_areas[rows].tolist()
    return [
        [PHRASES[n] if n < len(PHRASES) else FACTS[area] for n in order[:count]]
        for order, count, area in zip(orders, counts, areas, strict=True)
    ]
