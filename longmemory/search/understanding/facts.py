"""A corpus's lasting facts and the links between them, from what was judged of each entry."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Self

import numpy as np
from django.utils.functional import cached_property

from longmemory.search.arrays import Floats, Ints, Mask, unit
from longmemory.search.storage.timeline import Timeline
from longmemory.search.text.analysis import AREA_LEVELS, ODDS_LEVELS
from longmemory.search.text.cues import Cue
from longmemory.search.understanding.changes import LIKELY, NO_LINKS, Links, Statements, find_links
from longmemory.search.understanding.networks import probability, weights

FAINTEST = -2.0  # the log-odds from which an entry is read as a possible fact
NEVER = -8.0
SAVED_ON_PURPOSE = 1.0  # A memory that is no chat line is likelier to be a fact.
UNJUDGED = 0.3  # how much of a fact a line in another language counts as
REPLY_WEIGHT = 0.35  # A reply often names the topic.
LINK_DIMENSIONS = 128


@dataclass(frozen=True)
class Facts:
    probability: Floats  # for every entry
    changeable: Floats  # for every entry
    is_foreign: Mask  # for every entry
    rows: Ints  # of the possible facts, in time order
    about: Floats  # for each of those, by area
    links: Links  # between rows
    # What a later state of the corpus may reuse: what links were made from, and them by position.
    made_from: tuple[Ints, Floats, Links] | None = field(default=None, repr=False)

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        vectors: Ints,
        earlier: "Facts | None" = None,
        extend: Callable[[Ints, Statements], Statements] | None = None,
    ) -> Self:
        entries = timeline.entries
        is_foreign = entries.foreign > 0
        odds = fact_odds(timeline)
        rows, about = possible_facts(timeline, odds)
        ids = entries.id[rows]
        first, kept = _unchanged(earlier, ids, about)
        if first < len(rows):
            said = statements(timeline, vectors, odds, rows, about)
            new = find_links(extend(rows, said) if extend else said, first)
            kept = Links.joined([kept, new])
        links = Links(rows[kept.old], rows[kept.new], kept.probability)
        chances = np.where(is_foreign, UNJUDGED * (1 - timeline.is_assistant), probability(odds))
        changeable = probability(entries.changeable.astype(np.float32) / ODDS_LEVELS)
        return cls(chances, changeable, is_foreign, rows, about, links, (ids, about, kept))

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        """Of several corpora, end to end."""
        if len(several) == 1:
            return several[0]
        firsts = [0, *accumulate(len(one.probability) for one in several)]
        shifted = list(zip(several, firsts, strict=False))
        links = [Links(f.links.old + n, f.links.new + n, f.links.probability) for f, n in shifted]
        return cls(
            np.concatenate([one.probability for one in several]),
            np.concatenate([one.changeable for one in several]),
            np.concatenate([one.is_foreign for one in several]),
            np.concatenate([one.rows + first for one, first in shifted]),
            np.concatenate([one.about for one in several]),
            Links.joined(links),
        )

    @cached_property
    def outdated(self) -> Floats:
        """For every entry, the probability that some later one ends it."""
        holds = np.log1p(-0.999 * self.links.probability)
        return -np.expm1(np.bincount(self.links.old, holds, len(self.probability)), dtype="f4")

    @cached_property
    def unseen_change(self) -> Floats:
        """For every entry, how far it is a fact of a kind that changes, with no change in sight."""
        return self.probability * self.changeable * (1 - self.outdated)

    @cached_property
    def area_shares(self) -> Floats:
        """For each possible fact and area, the fact's share of all that is known in that area."""
        holds = (self.probability * (1 - self.outdated))[self.rows, None]
        strengths = np.square(np.square(self.about)) * holds
        return strengths / (strengths.sum(axis=0) + 0.3)

    @cached_property
    def ends_earlier(self) -> Floats:
        """For every entry, the probability that it ends some earlier one."""
        return np.bincount(self.links.new, self.links.probability, len(self.probability))

    def successors(self, row: int) -> Iterable[tuple[float, int]]:
        """The rows that may end this one, each after its probability."""
        starts, chances, later = self._by_old_row
        own = slice(starts[row], starts[row + 1])
        return zip(chances[own], later[own], strict=True)

    @cached_property
    def _by_old_row(self) -> tuple[list[int], list[float], list[int]]:
        old, new, chances = self.links
        order = old.argsort(kind="stable")
        starts = np.bincount(old + 1, minlength=len(self.probability) + 1).cumsum()
        return starts.tolist(), chances[order].tolist(), new[order].tolist()

    @cached_property
    def likely_successors(self) -> dict[int, list[tuple[float, int]]]:
        """The same for the few rows that are likely ended, the likeliest first."""
        found: dict[int, list[tuple[float, int]]] = {}
        likely = np.flatnonzero(self.links.probability > LIKELY)
        order = likely[np.argsort(-self.links.probability[likely])]
        for old, new, chance in zip(*(each[order].tolist() for each in self.links), strict=True):
            found.setdefault(old, []).append((chance, new))
        return found

    @cached_property
    def main_areas(self) -> Ints:
        """For every entry, its likeliest area, or -1 where none stands out."""
        areas = np.full(len(self.probability), -1)
        likeliest = self.about.argmax(axis=1)
        stands_out = self.about[np.arange(len(likeliest)), likeliest] > 0.65
        areas[self.rows] = np.where(stands_out, likeliest, -1)
        return areas


def possible_facts(timeline: Timeline, odds: Floats) -> tuple[Ints, Floats]:
    """Their rows in time order, and their areas."""
    entries = timeline.entries
    rows = np.flatnonzero((odds > FAINTEST) & (entries.foreign <= 0))
    rows = rows[np.lexsort((entries.ref[rows], entries.occurred_at[rows]))]
    return rows, _areas(timeline, rows)


def statements(
    timeline: Timeline, vectors: Ints, odds: Floats, rows: Ints, about: Floats
) -> Statements:
    entries = timeline.entries
    own = vectors[rows, :LINK_DIMENSIONS].astype(np.float32)
    (answers,) = timeline.is_short_answer[rows].nonzero()
    own[answers] += vectors[rows[answers] - 1, :LINK_DIMENSIONS]
    columns = [odds[rows], entries.change[rows], entries.changeable[rows]]
    return Statements(
        entries.ref[rows],
        np.where(timeline.has(Cue.SPEAKER)[rows], timeline.session[rows], -1 - rows),
        np.stack(columns, axis=1) / np.array([1, ODDS_LEVELS, ODDS_LEVELS], np.float32),
        about,
        unit(unit(own) - weights()["changes.centre"]),
        entries.keywords.take(rows, axis=0),
    )


def fact_odds(timeline: Timeline) -> Floats:
    """An assistant tells no facts, and "yes" is as much of one as its question makes it."""
    own = timeline.entries.fact.astype(np.float32) / ODDS_LEVELS
    own += SAVED_ON_PURPOSE * (1 - timeline.has(Cue.SPEAKER))
    asked = np.where(timeline.is_short_answer, timeline.previous(own), NEVER)
    return np.where(timeline.is_assistant, NEVER, np.maximum(own, asked))


def _areas(timeline: Timeline, rows: Ints) -> Floats:
    """With a share of those of the question that a short line answers, and of the reply."""
    table = timeline.entries.about
    areas = table.take(rows, axis=0).astype(np.float32)
    (replied,) = timeline.next(timeline.is_assistant)[rows].nonzero()
    areas[replied] += table.take(rows[replied] + 1, axis=0) * np.float32(REPLY_WEIGHT)
    (answers,) = timeline.is_short_answer[rows].nonzero()
    areas[answers] += table.take(rows[answers] - 1, axis=0) * np.float32(2)
    return unit(areas / AREA_LEVELS)


def _unchanged(earlier: Facts | None, ids: Ints, about: Floats) -> tuple[int, Links]:
    """How many of the first facts are as they were, and their links."""
    if earlier is None or earlier.made_from is None:
        return 0, NO_LINKS
    old_ids, old_about, links = earlier.made_from
    both = min(len(ids), len(old_ids))
    (other_ids,) = (ids[:both] != old_ids[:both]).nonzero()
    other_areas = np.flatnonzero(about[:both] != old_about[:both]) // about.shape[1]
    count = int(min([both, *other_ids[:1], *other_areas[:1]]))
    return count, links.before(count)
