"""What the service's cosines add to a memory's rank, besides their part in `Evidence.meaning`.

These weights aren't fitted, since the model is the operator's choice.
"""

import numpy as np

from longmemory.search.arrays import Floats, Ints
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.understanding.networks import softmax

WEIGHT, WEIGHT_IF_FOREIGN = 3.0, 10.0  # In another language, little else says what a query means.
SHARPNESS, DEPENDENCE = 8.0, 0.7


def closeness(e: Evidence) -> Floats:
    """A term of every entry's score."""
    return np.nan_to_num(e.embedded) * (WEIGHT if e.is_judged else WEIGHT_IF_FOREIGN)


def worth(e: Evidence, rows: Ints) -> Floats:
    """Shares of one, among the facts that a prompt could show. A reply often names the topic."""
    cosines = np.nan_to_num(e.embedded)
    near = (cosines + e.timeline.next(cosines) + DEPENDENCE * e.dependence)[rows]
    shares = softmax(SHARPNESS * near + np.log(e.facts.probability[rows] + 1e-9))
    return shares * (cosines[rows] != 0)
