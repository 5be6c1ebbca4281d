"""A user who saves, edits, uploads and erases at random, and knows what the server must hold."""

import random
import re
from dataclasses import dataclass, field, replace
from itertools import count

WORD = r"zq\d+x\d+qz"  # Each text has one of its own.
FILLER = "took the early train to the coast and had soup with her sister by the harbour"
MOST_MEMORIES = 60


@dataclass(frozen=True)
class Holdings:
    """By their words."""

    memories: frozenset = frozenset()
    events: frozenset = frozenset()
    preferences: frozenset = frozenset()
    documents: dict = field(default_factory=dict)  # name -> (word, passages)


def word_in(text):
    return re.search(WORD, text)[0]


class User:
    def __init__(self, api, number):
        self.api, self.name, self.chance = api, f"user-{number}", random.Random(number)
        self.words = (f"zq{number}x{serial}qz" for serial in count(100))
        self.held = self.intended = Holdings()
        self.ids = {}  # Of memories, by word.
        self.written, self.erased = set(), set()
        self.acknowledged = 0

    def new_word(self):
        self.written.add(word := next(self.words))
        return word

    def act(self):
        """One write. If it is cut short, the server may hold `held` or `intended`."""
        acts = [self.save] * 4 + [self.upload] + [self.edit, self.forget] * bool(self.ids)
        is_full = len(self.held.memories) > self.chance.uniform(10, MOST_MEMORIES)
        (self.erase if is_full else self.chance.choice(acts))()
        self.held = self.intended
        self.acknowledged += 1

    def intend(self, **changes):
        self.intended = replace(self.held, **changes)

    def save(self):
        *words, event, liking = (self.new_word() for _ in range(7))
        self.intend(
            memories=self.held.memories | {*words},
            events=self.held.events | {event},
            preferences=self.held.preferences | {liking},
        )
        stored = self.api.save(
            *(f"{word} {FILLER}" for word in words),
            user_id=self.name,
            events=[{"kind": "trip", "text": f"{event} {FILLER}"}],
            preferences=[{"who": "self", "topic": "food", "value": liking, "type": "like"}],
        )["stored"]
        self.ids |= {word: memory["id"] for word, memory in zip(words, stored, strict=True)}

    def edit(self):
        old, new = self.chance.choice(sorted(self.ids)), self.new_word()
        self.intend(memories=self.held.memories - {old} | {new})
        self.api.patch(f"/v1/memories/{self.ids[old]}", {"text": f"{new} {FILLER}"}).ok()
        self.ids[new] = self.ids.pop(old)

    def forget(self):
        word = self.chance.choice(sorted(self.ids))
        self.intend(memories=self.held.memories - {word})
        self.api.delete(f"/v1/memories/{self.ids.pop(word)}").ok()
        self.erased.add(word)

    def upload(self):
        name, word = self.chance.choice(["a.md", "b.md"]), self.new_word()
        passages = self.chance.choice([3, 3, 3, 250])  # The large one takes several transactions.
        self.intend(documents=self.held.documents | {name: (word, passages)})
        text = "".join(f"# Part {part}\n{word} {part}\n" for part in range(passages))
        body = {"user_id": self.name, "name": name, "text": text, "metadata": {"word": word}}
        self.api.post("/v1/documents", body).ok()

    def erase(self):
        self.intended = Holdings()
        self.api.delete(f"/v1/users/{self.name}").ok()
        self.erased |= self.written
        self.written, self.ids = set(), {}

    def search(self):
        """Whatever is held must be found by its own word."""
        if self.held.memories:
            word = self.chance.choice(sorted(self.held.memories))
            assert word in self.api.found(word, user_id=self.name, memories=1)[0]

    def check(self):
        found = self.read()
        assert found in (self.held, self.intended), (self.name, found, self.held, self.intended)
        self.held = self.intended = found
        assert self.matched("memories", found.memories) == found.memories
        assert self.matched("events", found.events) == found.events
        for word, passages in found.documents.values():
            assert f"{word} {passages - 1}" in str(self.ask("documents", f"{word} {passages - 1}"))

    def ask(self, kind, query):
        return self.api.search(query, self.name, limit=0, **{kind: 200})[kind]

    def matched(self, kind, words):
        ordered = sorted(words)
        queries = (" ".join(ordered[start : start + 10]) for start in range(0, len(words), 10))
        results = (result for query in queries for result in self.ask(kind, query))
        return {
            word
            for result in results
            if (word := word_in(result["text"])) in result["relevance"]["matched"]
        }

    def read(self):
        memories, events, preferences, documents = (
            self.api.every(f"/v1/{kind}", user_id=self.name, limit=100)
            for kind in ("memories", "events", "preferences", "documents")
        )
        self.ids = {word_in(memory["text"]): memory["id"] for memory in memories}
        assert len(self.ids) == len(memories)
        return Holdings(
            frozenset(self.ids),
            frozenset(word_in(event["text"]) for event in events),
            frozenset(preference["value"] for preference in preferences),
            {each["name"]: (each["metadata"]["word"], each["passages"]) for each in documents},
        )
