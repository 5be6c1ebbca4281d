"""Fit the ranking weights on chat sets, and show how they do on users and sets left out.

    python -m benchmarks.fit DATA [--write] [--ablate]

DATA/chats/*.json.gz each hold [{messages: [{id, text, at}], questions: [{text, evidence}]}].
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logsumexp, softmax

from benchmarks.harness import load
from benchmarks.recall import COLUMNS, shares_found, show
from longmemory.search.ranking import scoring
from longmemory.search.ranking.evidence import Evidence
from longmemory.search.ranking.matches import Source
from longmemory.search.ranking.signals import SIGNALS
from longmemory.search.storage.corpus import Corpus, Row
from longmemory.search.text.analysis import analyse
from longmemory.search.text.query import Query

NAMES = list(SIGNALS)
# Every other signal is a reason to rank higher, and may not be fitted to say the opposite.
EITHER_WAY = {"assistant", "question", "unusual_length", "later_passage"}
EITHER_WAY |= {"meaning_by_length"}
FIRST_GUESS = {"words_in_window": 6.0, "meaning": 4.0, "named_speaker": 2.0, "assistant": -2.0}
HARDEST, SAMPLED = 70, 30  # of the wrong answers to a question
SLACK = 1.5  # an answer need not come first, only near the top
SHRINKAGE = 6e-5
FOLDS = 3
LOOKUPS, LOOKUPS_A_SET, SMALL_STORE = "look-ups", 120, 10

Weights = dict[str, float]
Message = dict[str, str]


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
        hits = scoring.notes(evidence, scores, where, count=50, with_neighbours=high)
        return [hit.ref for hit in hits]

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


def corpus_of(messages: list[Message]) -> Corpus:
    texts = [analyse(m["text"], occurred_at=datetime.fromisoformat(m["at"])) for m in messages]
    return Corpus.of(
        [
            Row(0, ref, text.occurred_at, None, *passage)
            for ref, text in enumerate(texts)
            for passage in text.passages
        ]
    )


def questions(set_name: str, users: list[dict[str, Any]]) -> Iterator[Case]:
    for number, user in enumerate(users):
        messages = user["messages"]
        corpus, now = corpus_of(messages), datetime.fromisoformat(messages[-1]["at"])
        refs = {message["id"]: ref for ref, message in enumerate(messages)}
        lengths = [len(message["text"]) for message in messages]
        for question in user["questions"]:
            answers = {refs[id_] for id_ in question["evidence"]}
            yield Case(set_name, number, Query(question["text"], now), corpus, answers, lengths)


def lookups(users: list[dict[str, Any]]) -> Iterator[Case]:
    """A new user's few memories, searched for a word that only one has. No chat set covers it."""
    chance = random.Random(0)
    for _ in range(LOOKUPS_A_SET):
        number = chance.randrange(len(users))
        short = [message for message in users[number]["messages"] if len(message["text"]) < 400]
        at, now = short[0]["at"], datetime.fromisoformat(short[0]["at"])
        texts = [
            message["text"].split(": ", 1)[-1] for message in chance.sample(short, SMALL_STORE)
        ]
        corpus, answer = (
            corpus_of([{"text": text, "at": at} for text in texts]),
            chance.randrange(SMALL_STORE),
        )
        said = Query(texts[answer], now)
        alone = said.content_words & (Evidence(said, [Source(corpus)]).holders == 1)
        if alone.any():
            (word,) = said.as_typed([chance.choice(np.flatnonzero(alone))])
            yield Case(LOOKUPS, number, Query(word, now), corpus, {answer}, list(map(len, texts)))


def fit(cases: list[Case], names: list[str] = NAMES) -> Weights:
    """Twice, because which wrong answers are hardest depends on the weights."""
    return refit(cases, names, refit(cases, names, FIRST_GUESS))


def refit(cases: list[Case], names: list[str], weights: Weights) -> Weights:
    """Minimise a softmax loss of each right answer against the wrong ones."""
    columns = [NAMES.index(name) for name in names]
    rights, wrongs, stands_for = zip(*(case.contrast(weights) for case in cases), strict=True)
    right, wrong = np.concatenate(rights)[:, columns], np.stack(wrongs)[..., columns]
    asked = np.repeat(np.arange(len(cases)), list(map(len, rights)))
    sizes = Counter(case.set_name for case in cases)  # a big set counts for more, but not in full
    pull = np.array([1 / len(case.answers) / sizes[case.set_name] ** 0.5 for case in cases])[asked]
    pull /= pull.sum()
    slack = np.array([-SLACK if case.set_name == LOOKUPS else SLACK for case in cases])
    with np.errstate(divide="ignore"):
        offsets = np.log(stands_for) - slack[:, None]
    flat, scale = wrong.reshape(-1, len(names)), wrong.std(axis=(0, 1)) + 0.05

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        w = (scaled / scale).astype(np.float32)
        rivals = (flat @ w).reshape(offsets.shape) + offsets
        behind = logsumexp(rivals, axis=1)[asked] - right @ w
        push = pull * expit(behind)
        blame = softmax(rivals, axis=1) * np.bincount(asked, push)[:, None]
        slope = blame.astype(np.float32).ravel() @ flat - push @ right + 2 * SHRINKAGE * w
        return pull @ np.logaddexp(0, behind) + SHRINKAGE * w @ w, slope / scale

    start = np.array([weights.get(name, 0) for name in names]) * scale
    bounds = [(None if name in EITHER_WAY else 0, None) for name in names]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 60}).x / scale
    return dict(zip(names, best.round(2).tolist(), strict=True))


def held_out(
    cases: list[Case], fold_of: Callable[[Case], Hashable], names: list[str] = NAMES
) -> dict[str, list[float]]:
    """Each set's recall, with every question ranked by weights that its fold had no part in."""
    asked = [case for case in cases if case.set_name != LOOKUPS]
    folds = set(map(fold_of, asked))
    weights = {fold: fit([c for c in cases if fold_of(c) != fold], names) for fold in folds}
    shares: dict[str, list[list[float]]] = {}
    for case in asked:
        shares.setdefault(case.set_name, []).append(case.recall(weights[fold_of(case)]))
    return {name: list(map(mean, zip(*rows, strict=True))) for name, rows in shares.items()}


def by_user(case: Case) -> int:
    return case.user % FOLDS


def by_set(case: Case) -> str:
    """Sets made from the same conversations share the first word of their names."""
    return case.set_name.partition("-")[0]


def ablate(cases: list[Case]) -> None:
    print(f"Held-out {COLUMNS[0]} of each set, without one signal")
    for name in NAMES:
        figures = held_out(cases, by_user, [other for other in NAMES if other != name])
        print(f"{name:28}", *(f"{100 * row[0]:5.1f}" for row in figures.values()), flush=True)


def cases_in(data: Path) -> list[Case]:
    sets = {
        path.name.partition(".")[0]: load(path) for path in sorted(data.glob("chats/*.json.gz"))
    }
    return [
        case for name, users in sets.items() for case in (*questions(name, users), *lookups(users))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the index's weights.json")
    parser.add_argument("--ablate", action="store_true", help="leave out each signal in turn")
    options = parser.parse_args()
    cases = cases_in(options.data)
    for title, fold_of in (("Users left out", by_user), ("Sets left out", by_set)):
        print(title)
        for name, figures in held_out(cases, fold_of).items():
            show(name, figures)
    if options.ablate:
        ablate(cases)
    if options.write:
        weights = json.dumps(fit(cases), indent=2)
        Path(scoring.__file__).with_name("weights.json").write_text(weights + "\n")


if __name__ == "__main__":
    main()
