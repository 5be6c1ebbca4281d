"""What the index holds of a passage. Pure, so that another process can work it out."""

import re
from functools import lru_cache

import numpy as np

from longmemory.search.arrays import Floats, unit
from longmemory.search.text import vectors
from longmemory.search.text.analysis import TRAITS, Analysed, Passage
from longmemory.search.text.analysis import _term_records as term_records
from longmemory.search.text.words import Word, words

HEADING_WEIGHT = 0.4  # of its vector, against the whole passage's
_EXTENSION = re.compile(r"\.[A-Za-z]{1,8}$")


def analyse(name: str, heading: str | None, text: str) -> Analysed:
    """A document's name, and a heading, find every passage under them."""
    name_words, name_pieces = _name(name)
    body = f"{heading}\n{text}" if heading and heading not in text else text
    found = name_words + words(body)
    traits = np.zeros(1, TRAITS)  # The others matter only to memories.
    traits["words"] = len(found)
    vector = vectors.of_text(name_pieces + vectors.pieces(body))
    if heading:
        vector = unit(vector + HEADING_WEIGHT * _heading_vector(heading))
    return Analysed((Passage(traits.tobytes(), term_records(found), vectors.quantised(vector)),), 0)


@lru_cache(maxsize=1)
def _name(name: str) -> tuple[list[Word], list[int]]:
    """Its words, and the vector pieces of those in the dictionary: `scan0001` means nothing."""
    found = words(_EXTENSION.sub("", name))
    known = (word.lower for word in found if word.pieces and not word.parts)
    return found, vectors.pieces(" ".join(known))


@lru_cache(maxsize=1)
def _heading_vector(heading: str) -> Floats:
    return vectors.of_text(vectors.pieces(heading))
