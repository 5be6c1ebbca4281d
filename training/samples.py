"""The examples as the text classifier learns from them: one text and its labels at a time."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

from longmemory.search.text.analysis import SHORT_WORDS
from longmemory.search.text.query import Query
from longmemory.search.text.words import words
from training.corpus import NOW, Life, Line, Question

LOOKUPS_A_LIFE = 6
JOINED = 2000


@dataclass
class Sample:
    text: str
    labels: dict[str, bool]  # by the names in `Odds`; one that is absent is unknown
    about: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()


def of_all(lives: list[Life], cards: list[Life], messages: list[Question]) -> list[Sample]:
    samples = [
        *(sample for life in lives for sample in of_life(life)),
        *(sample for card in cards for sample in of_life(card, is_card=True)),
        *map(of_message, messages),
    ]
    replies = [line.text for life in lives for line in life.lines if line.speaker == "Assistant"]
    idle = [message.text for message in messages if not message.needs_memory]
    return [*samples, *joined(samples, idle, replies)]


def joined(samples: list[Sample], idle: list[str], replies: list[str]) -> Iterator[Sample]:
    """Longer texts made of short ones. Otherwise nearly every long example would be a fact."""
    chance = random.Random(0)
    facts = [sample for sample in samples if sample.labels.get("fact") and sample.about]
    for _ in range(JOINED):
        texts = chance.sample(idle, chance.randint(2, 3))
        yield Sample(" ".join(texts), {"fact": False})
        pasted = [chance.choice(idle), *chance.sample(replies, chance.randint(1, 6))]
        yield Sample(" ".join(pasted), {"fact": False})
    for fact in chance.sample(facts, JOINED // 3):
        texts = chance.sample([fact.text, chance.choice(idle)], 2)
        yield replace(fact, text=" ".join(texts))


def of_life(life: Life, *, is_card: bool = False) -> Iterator[Sample]:
    ended = {label for line in life.lines for label in line.ends}
    silence = Line("")
    neighbours = zip([silence, *life.lines], life.lines, [*life.lines[1:], silence], strict=False)
    for before, line, after in neighbours:
        if line.speaker == "Assistant":
            yield _of_reply(before, line, after)
        elif not line.label:
            is_log = {} if line.speaker else {"changeable": False}
            yield Sample(line.text, {"fact": False, "foreign": False} | is_log)
        elif not _is_short_answer(before, line):
            labels = {"fact": True, "change": bool(line.ends), "foreign": False}
            # Nearly every card has a change, so only one without says anything.
            labels |= {} if is_card and ended else {"changeable": line.label in ended}
            yield Sample(line.text, labels, line.areas)
    yield from map(of_message, life.questions if is_card else [*life.questions, *lookups(life)])


def of_message(message: Question) -> Sample:
    if message.kind == "foreign":
        return Sample(message.text, {"foreign": True})
    labels = {"foreign": False} | ({} if message.kind == "lookup" else {"fact": False})
    if message.kind != "passing":
        labels["personal"] = message.needs_memory
    if message.kind in ("implicit", "direct", "lookup"):
        labels["request"] = message.kind == "implicit"
    return Sample(message.text, labels, depends_on=message.areas)


def lookups(life: Life) -> Iterator[Question]:
    """Searches for a word or two of a fact, as an agent or a search box sends them."""
    chance = random.Random(life.lines[0].text)
    facts = [line for line in life.lines if line.label and len(line.text) > 25]
    for line in chance.sample(facts, min(LOOKUPS_A_LIFE, len(facts))):
        said = [w.word.lower for w in Query(line.text, NOW).words if len(w.word.lower) > 3]
        start = chance.randrange(max(len(said) // 2, 1))
        if text := " ".join(said[start : start + chance.randint(1, 3)]):
            yield Question("lookup", text, (line.label,))


def _of_reply(before: Line, line: Line, after: Line) -> Sample:
    """A question is as much of a fact as its short answer."""
    if _is_short_answer(line, after):
        return Sample(line.text, {"fact": bool(after.label), "foreign": False}, after.areas)
    is_idle_question = line.text.endswith("?") and not after.label
    labels = {"foreign": False} | ({"fact": False} if is_idle_question else {})
    return Sample(line.text, labels, before.areas)


def _is_short_answer(before: Line, line: Line) -> bool:
    return (
        before.speaker == "Assistant"
        and "?" in before.text
        and len(words(line.text)) <= SHORT_WORDS
    )
