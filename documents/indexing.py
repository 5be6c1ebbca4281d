"""What the index holds of a passage. Pure, so that another process can work it out."""

import re
from functools import lru_cache

import numpy as np

from longmemory.search.arrays import Floats, Ints, unit
from longmemory.search.text import vectors
from longmemory.search.text.analysis import TRAITS, Analysed, Passage
from longmemory.search.text.bags import bag_of
from longmemory.search.text.words import words

HEADING_WEIGHT = 0.6  # of its vector, against the whole passage's
_EXTENSION = re.compile(r"\.[A-Za-z]{1,8}$")


def analyse(name: str, heading: str | None, text: str) -> Analysed:
    """A document's name, and a heading, find every passage under them."""
    name = _EXTENSION.sub("", name)
    name_length, known_pieces = _name_pieces(name)
    bag = bag_of(f"{name} {with_heading(heading, text)}")
    traits = np.zeros(1, TRAITS)  # The others matter only to memories.
    traits["words"] = bag.words
    vector = vectors.of_text(np.concatenate([known_pieces, bag.pieces[name_length:]]))
    if heading:
        vector = unit(vector + HEADING_WEIGHT * _heading_vector(heading))
    return Analysed((Passage(traits.tobytes(), bag.terms, vectors.quantised(vector)),), 0)


def with_heading(heading: str | None, text: str) -> str:
    return f"{heading}\n{text}" if heading and heading not in text else text


@lru_cache(maxsize=1)
def _name_pieces(name: str) -> tuple[int, Ints]:
    """How many vector pieces it has, and those of its English words: `scan0001` means nothing."""
    known = (word.lower for word in words(name) if word.pieces and not word.parts)
    return len(bag_of(name).pieces), bag_of(" ".join(known)).pieces


@lru_cache(maxsize=1)
def _heading_vector(heading: str) -> Floats:
    return vectors.of_text(vectors.pieces(heading.lower()))
