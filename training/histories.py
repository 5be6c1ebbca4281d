"""A life among small talk, in the shape of the public chat sets, and indexed as a server would."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import zip_longest
from typing import Any

from django.utils.functional import cached_property

from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Source
from longmemory.search.storage.corpus import Corpus, Row
from longmemory.search.text.analysis import analyse
from longmemory.search.text.query import Query
from training.corpus import TURN, Life, Line


@dataclass
class History:
    """An entry's ref is its line's place in the life."""

    life: Life

    @cached_property
    def corpus(self) -> Corpus:
        return corpus_of(as_user(self.life)["messages"])

    def evidence(self, message: str) -> Evidence:
        return Evidence(Query(message, self.life.now), [Source(self.corpus)])


def corpus_of(messages: list[dict[str, str]]) -> Corpus:
    texts = [analyse(m["text"], occurred_at=datetime.fromisoformat(m["at"])) for m in messages]
    rows = [(ref, t.occurred_at, None, *p) for ref, t in enumerate(texts) for p in t.passages]
    return Corpus.of([Row(number, *row) for number, row in enumerate(rows)])


def among(life: Life, chats: list[list[str]]) -> Life:
    """The life with these chats spread over its year."""
    chance, lines = random.Random(life.lines[0].text), list(life.lines)
    for chat, days in zip(chats, chance.sample(range(1, 360), len(chats)), strict=True):
        start = life.now.replace(hour=4) - timedelta(days=days)
        lines += [Line(text, start + turn * TURN) for turn, text in enumerate(chat)]
    return replace(life, lines=sorted(lines, key=lambda line: line.at))


def dealt(cards: list[Life]) -> Iterator[Life]:
    """Cards as lives, each with one card an area. Half of the facts then change."""
    chance, by_area = random.Random(0), defaultdict(list)
    for card in chance.sample(cards, len(cards)):
        by_area[card.lines[0].areas[0]].append(card)
    for number, hand in enumerate(zip_longest(*by_area.values())):
        speaker = "User" if number % 2 else ""
        lines = [
            line
            for place, card in enumerate(filter(None, hand))
            for line in _dated(card, str(place), speaker, chance)
        ]
        yield Life("", sorted(lines, key=lambda line: line.at))


def _dated(card: Life, name: str, speaker: str, chance: random.Random) -> Iterator[Line]:
    fact, *later = card.lines
    later = [line for line in later if not line.ends or chance.random() < 0.5]
    lines = [fact, *chance.sample(later, len(later))]
    for line, hours in zip(lines, sorted(chance.sample(range(8000), len(lines))), strict=True):
        ends = tuple(label + name for label in line.ends)
        at = card.now - timedelta(hours=8000 - hours)
        yield replace(line, at=at, speaker=speaker, label=line.label + name, ends=ends)


def as_user(life: Life) -> dict[str, Any]:
    return {
        "now": life.now.isoformat(),
        "messages": [
            {"id": line.label or f"-{place}", "text": line.saved, "at": line.at.isoformat()}
            for place, line in enumerate(life.lines)
        ],
        "questions": [
            {"text": question.text, "evidence": list(question.needs), "category": question.kind}
            for question in life.questions
        ],
        "facts": [line.label for line in life.lines if line.label],
        "outdated": {old: line.label for line in life.lines for old in line.ends},
    }


def short_chats(texts: list[str], count: int, seed: object) -> list[list[str]]:
    """Some of these messages, four to a chat."""
    chosen = random.Random(str(seed)).sample(texts, 4 * count)
    return [[f"User: {text}" for text in chosen[start::count]] for start in range(count)]
