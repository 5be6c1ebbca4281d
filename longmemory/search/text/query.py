"""A query as the index reads it: its words and their weights, its dates and its meaning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import regex
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, as_shares, unit
from longmemory.search.text import cues, dates, vectors
from longmemory.search.text.cues import Cue
from longmemory.search.text.grammar import Grammar
from longmemory.search.text.words import Found, Word, is_unspaced, locate
from longmemory.search.understanding.classifier import Judgement, judge

if TYPE_CHECKING:
    from longmemory.search.embeddings.similarity import Embedded

MAX_WORDS = 256
MAX_PERIODS = 12
EARLIER_TURNS, TURN_CHARS, FOLLOW_UP_WORDS = 3, 300, 2
FOCUS_CHARS = 300  # a longer query is background around a question
# What a word weighs outside the question, as half of a word, and as a function word.
BACKGROUND = 0.5
FRAGMENT = 0.5
GRAMMAR = 0.3

# A full stop after "Dr", "U.S" or a number ends nothing.
_SENTENCE_END = regex.compile(r"(?<=\p{L}{4}|\))\.\s|(?!\.)\p{Sentence_Terminal}+|\n")
_QUESTION_MARKS = ("?", "？", "؟")


class QueryWord(NamedTuple):
    word: Word
    start: int
    end: int
    weight: float
    is_grammar: bool  # searched for only when the query has nothing else
    is_content: bool  # finding it is a match, unlike "the" or half a Chinese word


class Terms(NamedTuple):
    """The terms of all a query's words, side by side."""

    terms: Ints
    word: Ints  # which word each belongs to
    share: Floats  # one for a word's own term; its parts share another one
    is_part: Mask


@dataclass(frozen=True)
class Query:
    """Analysed lazily and once, however many scopes it is put to."""

    text: str
    at: datetime
    zone: tzinfo | None = UTC
    asks_from: int = 0  # The text before this is the turns of a chat that lead up to the message.
    embedded: "Embedded | None" = None  # its vector from the embeddings service

    @classmethod
    def of_chat(cls, turns: Sequence[str], at: datetime, zone: tzinfo | None) -> Self:
        """The last turn asks. Those before it count only if it can't stand alone."""
        alone = cls(turns[-1], at, zone)
        if len(turns) == 1 or not alone.is_follow_up:
            return alone
        earlier = "".join(f"{turn[-TURN_CHARS:]}\n" for turn in turns[-1 - EARLIER_TURNS : -1])
        return cls(earlier + alone.text, at, zone, len(earlier))

    @property
    def is_follow_up(self) -> bool:
        return bool(self.cues & Cue.REFERS_BACK) or self.content_words.sum() <= FOLLOW_UP_WORDS

    @cached_property
    def focus(self) -> tuple[int, int]:
        """The span that asks: a question at either end, or else the last sentence."""
        breaks = (end.end() for end in _SENTENCE_END.finditer(self.text, self.asks_from))
        edges = [self.asks_from, *breaks, len(self.text)]
        sentences = [(a, b) for a, b in pairwise(edges) if any(map(str.isalnum, self.text[a:b]))]
        ends = sentences[:1] + sentences[-3:]
        questions = [(a, b) for a, b in ends if self.text[a:b].endswith(_QUESTION_MARKS)]
        return (questions or sentences or [(self.asks_from, len(self.text))])[-1]

    @cached_property
    def words(self) -> list[QueryWord]:
        """Each word once, in the order typed. Of too many, the weightiest."""
        topical = [word for word in self._every_word if not word.is_grammar]
        distinct: dict[tuple, QueryWord] = {}
        for word in sorted(topical or self._every_word, key=_weightiest_and_last):
            distinct.setdefault((word.word.term, word.word.parts), word)
        return sorted(list(distinct.values())[:MAX_WORDS], key=lambda word: word.start)

    @cached_property
    def terms(self) -> Terms:
        wholes = [(each.word.term, row, 1.0) for row, each in enumerate(self.words)]
        parts = [
            (part, row, share)
            for row, each in enumerate(self.words)
            for part, share in zip(each.word.parts, _part_shares(len(each.word.parts)), strict=True)
        ]
        table = np.array(wholes + parts, [("term", "i8"), ("word", "i8"), ("share", "f4")])
        is_part = np.arange(len(table)) >= len(wholes)
        return Terms(table["term"], table["word"], table["share"], is_part)

    @cached_property
    def weights(self) -> Floats:
        return np.array([each.weight for each in self.words], np.float32)

    @cached_property
    def content_words(self) -> Mask:
        return np.array([each.is_content for each in self.words], bool)

    @cached_property
    def pieces(self) -> Ints:
        """The words of a date get no vector: "March" should not find "month"."""
        pieces = np.array([each.word.pieces for each in self.words], np.uint64)
        if self.periods:
            pieces[[cues.tells_time(each.word.lower) for each in self.words]] = 0
        return pieces

    @cached_property
    def vector(self) -> Floats:
        whole = vectors.of_text(self._text_pieces)
        if len(self.text) <= FOCUS_CHARS and not self.asks_from:
            return whole
        focus = vectors.of_text(vectors.pieces(self.text[slice(*self.focus)].lower()))
        return unit(focus + self._background * whole)

    @cached_property
    def judgement(self) -> Judgement:
        return judge(self._text_pieces, self.vector, [each.word for each in self._every_word])

    @cached_property
    def _text_pieces(self) -> list[int]:
        return vectors.pieces(self.text.lower())

    @cached_property
    def vector_share(self) -> float:
        """The share of its words that have a vector: those in Latin letters."""
        return int(np.count_nonzero(self.pieces)) / max(len(self.words), 1)

    @cached_property
    def cues(self) -> int:
        return cues.of_words({each.word.lower for each in self._every_word})

    @cached_property
    def periods(self) -> list[tuple[float, float]]:
        """The times that it names, in epoch seconds."""
        named = (days for mention in self.mentions for days in mention.readings)
        return [days.in_zone(self.zone or self.at.tzinfo) for days in named][:MAX_PERIODS]

    @cached_property
    def mentions(self) -> list[dates.Mention]:
        today = self.at.astimezone(self.zone or self.at.tzinfo).date()
        message = self.text[self.asks_from :]
        found = list(dates.mentioned(message, today))
        if any(each.is_relative for each in found) and len(_SENTENCE_END.findall(message)) > 2:
            # In a long message, a "today" outside the question is small talk.
            asked = {each.phrase for each in dates.mentioned(self.text[slice(*self.focus)], today)}
            return [each for each in found if not each.is_relative or each.phrase in asked]
        return found

    @cached_property
    def is_only_dates(self) -> bool:
        """Whether every content word belongs to a date that it names."""
        in_dates = self.words_of(mention.phrase for mention in self.mentions)
        return not (self.content_words & ~in_dates).any()

    def words_of(self, phrases: Iterable[str]) -> Mask:
        spelt = {each.word.lower for phrase in phrases for each in locate(phrase)}
        return np.array([each.word.lower in spelt for each in self.words], bool)

    def as_typed(self, rows: Iterable[int]) -> list[str]:
        """Those words as the query spells them, with overlapping n-grams joined."""
        spans: list[tuple[int, int]] = []
        for _, start, end, *_ in (self.words[row] for row in rows):
            if spans and start < spans[-1][1]:
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        return [self.text[start:end] for start, end in spans]

    @cached_property
    def _every_word(self) -> list[QueryWord]:
        found = list(locate(self.text))
        grammar = Grammar(self.text, found)
        return [self._weighed(each, grammar) for each in found]

    @cached_property
    def _background(self) -> float:
        """The weight of a word outside the focus. The more there are, the less each counts."""
        return min(BACKGROUND, BACKGROUND * FOCUS_CHARS / len(self.text))

    def _weighed(self, found: Found, grammar: Grammar) -> QueryWord:
        is_function_word = grammar.holds(found)
        is_fragment = found.is_fragment and not grammar.isolates(found)
        weight = GRAMMAR if is_function_word else FRAGMENT if is_fragment else 1.0
        if not self.focus[0] <= found.start < self.focus[1]:
            weight *= self._background
        is_content = not (is_function_word or is_fragment)
        is_grammar = is_function_word and not is_unspaced(found.word)
        return QueryWord(found.word, found.start, found.end, weight, is_grammar, is_content)


def _weightiest_and_last(word: QueryWord) -> tuple[float, int]:
    return -word.weight, -word.start


@cache
def _part_shares(count: int) -> list[float]:
    """The first parts count most: in most languages a word's forms differ at the end."""
    return as_shares(1 / (4 + np.arange(count))).tolist()
