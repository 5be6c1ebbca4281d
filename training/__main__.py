"""Train the shipped classifiers from the examples: python -m training"""

from collections.abc import Iterator

import numpy as np

from longmemory.search.arrays import unit
from longmemory.search.text import vectors
from longmemory.search.understanding import networks
from longmemory.search.understanding.classifier import piece_features
from longmemory.search.understanding.facts import LINK_DIMENSIONS
from training import changes, classifier, corpus, need, samples, selection
from training.corpus import HELD_OUT, Life, Question
from training.fitting import Weights
from training.histories import History, among, dealt, short_chats

FOLDS = 3
CHATS_A_LIFE = 25


def main() -> None:
    lives = [life for life in corpus.lives() if life.author not in HELD_OUT]
    cards = [card for card in corpus.cards() if card.author not in HELD_OUT]
    messages = [message for author, message in corpus.messages() if author not in HELD_OUT]
    print("Texts", flush=True)
    weights = classifier.train(samples.of_all(lives, cards, messages))
    folds = [
        classifier.train(samples.of_all(without(lives, n), without(cards, n), without(messages, n)))
        for n in range(FOLDS)
    ]

    # Later steps must learn from the text classifier's mistakes, so from texts that are new to it.
    print("Changes", flush=True)
    weights |= use({"changes.centre": centre(lives)})
    pairs = []
    for number, fold in enumerate(folds):
        use(fold)
        unseen = [
            history for history, _ in histories(lives[number::FOLDS], messages[number::FOLDS])
        ]
        unseen += map(History, dealt(cards[number::FOLDS]))
        pairs += [batch for history in unseen for batch in changes.batches(history)]
    weights |= use(changes.train(pairs))
    print("Need and selection", flush=True)
    needs, choices = [], []
    for number, fold in enumerate(folds):
        use(fold)
        for history, asked in histories(lives[number::FOLDS], messages[number::FOLDS]):
            needs.append(need.batch(history, asked))
            choices += selection.examples(history)
    weights |= need.train(needs) | selection.train(choices)
    np.savez_compressed(networks.FILE, **{k: v.astype(np.float16) for k, v in weights.items()})


def without(items: list, fold: int) -> list:
    return [item for place, item in enumerate(items) if place % FOLDS != fold]


def histories(
    lives: list[Life], messages: list[Question]
) -> Iterator[tuple[History, list[Question]]]:
    """Each life among small talk, with its own questions and a share of the single messages."""
    small_talk = [message.text for message in messages if not message.needs_memory]
    asked = [message for message in messages if message.kind in ("generic", "personal", "direct")]
    for place, life in enumerate(lives):
        questions = [*life.questions, *samples.lookups(life), *asked[place :: len(lives)]]
        yield History(among(life, short_chats(small_talk, CHATS_A_LIFE, place))), questions


def centre(lives: list[Life]) -> np.ndarray:
    """What all facts have in common, which says nothing about whether two are linked."""
    texts = [line.text.lower() for life in lives for line in life.lines if line.label]
    table = np.array([vectors.of_text(vectors.pieces(text)) for text in texts])
    return unit(table[:, :LINK_DIMENSIONS]).mean(axis=0)


def use(weights: Weights) -> Weights:
    """Have the product's own code run on these."""
    networks.weights().update(weights)
    piece_features.cache_clear()
    return weights


if __name__ == "__main__":
    main()
