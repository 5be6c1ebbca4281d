"""The questions that the ranking weights are fitted on."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import load
from benchmarks.recall import shares_found
from longmemory.search.ranking import scoring
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Source
from longmemory.search.ranking.notes import Ranker
from longmemory.search.ranking.signals import SIGNALS
from longmemory.search.storage.corpus import Corpus
from longmemory.search.text.query import Query
from training import corpus as examples
from training.histories import among, as_user, corpus_of

NAMES = list(SIGNALS)
HARDEST, SAMPLED = 70, 30  # of the wrong answers to a question
LOOKUPS, LOOKUPS_A_SET, SMALL_STORE = "look-ups", 120, 10
CHATS_A_LIFE = 25

Weights = dict[str, float]
User = dict[str, Any]


@dataclass
class Case:
    """A question, and the refs that answer it."""

    set_name: str
    user: int
    query: Query
    corpus: Corpus
    answers: set[int]
    lengths: list[int]

    def __post_init__(self) -> None:
        evidence = Evidence(self.query, [Source(self.corpus)])
        self.signals = np.zeros((len(self.corpus), len(NAMES)), np.float32)
        for column, signal in enumerate(SIGNALS.values()):
            if (values := signal(evidence)) is not None:
                self.signals[:, column] = values

    def ranked(self, weights: Weights, *, high: bool) -> list[int]:
        evidence = Evidence(self.query, [Source(self.corpus)], dampen=high)
        scores, where = scoring.score(evidence, weights), scoring.Filter(self.query.at.timestamp())
        rows = Ranker(evidence, scores, where).results(50, with_neighbours=high)
        return self.corpus.entries.ref[rows].tolist()

    def recall(self, weights: Weights) -> list[float]:
        ranked, wide = (self.ranked(weights, high=high) for high in (False, True))
        return shares_found(self.answers, ranked, wide, self.lengths.__getitem__)

    def contrast(self, weights: Weights) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The signals of right and of wrong answers, and how many each wrong one stands for."""
        scores = self.signals @ np.array([weights.get(name, 0) for name in NAMES])
        rows = self.corpus.timeline.best_passages(scores)
        rows = rows[np.argsort(-scores[rows])]
        right = np.isin(self.corpus.entries.ref[rows], list(self.answers))
        digests = self.corpus.entries.digest[rows]
        wrong = rows[~np.isin(digests, digests[right])]  # a copy of an answer isn't wrong
        rest = np.linspace(min(HARDEST, len(wrong) - 1), len(wrong) - 1, SAMPLED).astype(int)
        stands_for = np.zeros(HARDEST + SAMPLED)
        stands_for[: min(HARDEST, len(wrong))] = 1
        stands_for[HARDEST:] = max(len(wrong) - HARDEST, 0) / SAMPLED
        chosen = np.concatenate([np.resize(wrong, HARDEST), wrong[rest]])
        return self.signals[rows[right]], self.signals[chosen], stands_for


def questions(set_name: str, users: list[User]) -> Iterator[Case]:
    for number, user in enumerate(users):
        messages = user["messages"]
        corpus, now = (
            corpus_of(messages),
            datetime.fromisoformat(user.get("now", messages[-1]["at"])),
        )
        refs = {message["id"]: ref for ref, message in enumerate(messages)}
        lengths = [len(message["text"]) for message in messages]
        for question in user["questions"]:
            if answers := {refs[id_] for id_ in question["evidence"]}:
                yield Case(set_name, number, Query(question["text"], now), corpus, answers, lengths)


def lookups(users: list[User]) -> Iterator[Case]:
    """A new user's few memories, searched for a word that only one has. No chat set covers it."""
    chance = random.Random(0)
    for _ in range(LOOKUPS_A_SET):
        number = chance.randrange(len(users))
        texts, at = few_texts(users[number], chance), users[number]["messages"][0]["at"]
        now = datetime.fromisoformat(at)
        corpus, answer = (
            corpus_of([{"text": text, "at": at} for text in texts]),
            chance.randrange(SMALL_STORE),
        )
        said = Query(texts[answer], now)
        alone = said.content_words & (Evidence(said, [Source(corpus)]).holders == 1)
        if alone.any():
            (word,) = said.as_typed([chance.choice(np.flatnonzero(alone))])
            yield Case(LOOKUPS, number, Query(word, now), corpus, {answer}, list(map(len, texts)))


def few_texts(user: User, chance: random.Random) -> list[str]:
    short = [message["text"] for message in user["messages"] if len(message["text"]) < 400]
    return [text.split(": ", 1)[-1] for text in chance.sample(short, SMALL_STORE)]


def own_lives(memora: list[User]) -> list[User]:
    """Those that the classifiers never saw, among Memora's chats that hold no fact."""
    chats = [chat for user in memora for chat in idle_chats(user)]
    chance = random.Random(0)
    lives = [life for life in examples.lives() if life.author in examples.HELD_OUT]
    return [as_user(among(life, chance.sample(chats, CHATS_A_LIFE))) for life in lives]


def idle_chats(user: User) -> Iterator[list[str]]:
    for _, group in groupby(user["messages"], lambda message: message["id"].split(":")[0]):
        texts = {message["id"]: message["text"] for message in group}
        if texts.keys().isdisjoint(user["facts"]):
            yield list(texts.values())


def cases_in(data: Path) -> list[Case]:
    paths = sorted(data.glob("chats/*.json.gz"))
    chats = {path.name.partition(".")[0]: load(path) for path in paths}
    memora = load(data / "context/memora.json.gz")
    sets = chats | {"memora": memora, "lives": own_lives(memora)}
    return [
        *(case for name, users in sets.items() for case in questions(name, users)),
        *(case for users in chats.values() for case in lookups(users)),
    ]
