"""Finding the person that a reference such as "my wife" or "Priya" means."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, Protocol, TypeVar

from preferences.words import fold

SELF = "self"
EVERYONE = "*"
LEADING_MY = re.compile(r"\A\s*(?:my\s+)+(?=\S)", re.IGNORECASE)
DESCRIPTIONS = [
    # Without "my", a capital makes it part of the name: Cat Stevens.
    re.compile(r"(?:(?i:my) |(?=[a-z]))(?P<relation>[^ ,]+),? (?P<name>[^\W\d_][^(),]*)"),
    re.compile(r"(?P<name>[^(),]+)(?: \(|, )(?P<relation>[^(),]+)\)?"),
]
SYNONYMS = {
    **dict.fromkeys(["me", "i", "myself", "you", "user", "the user"], SELF),
    **dict.fromkeys(["mom", "mum", "mommy", "mummy"], "mother"),
    **dict.fromkeys(["dad", "daddy"], "father"),
    "grandma": "grandmother",
    "grandpa": "grandfather",
    "neighbour": "neighbor",
}
# Relations that someone has one of, so that learning the name identifies the person.
SOLE_RELATIONS = {
    *("wife", "husband", "spouse", "partner", "girlfriend", "boyfriend", "fiancé", "fiancée"),
    *("mother", "father", "mother-in-law", "father-in-law", "boss", "manager"),
}
# Relations that someone has few of, so that "my daughter" is likely to be "my daughter Ana".
CLOSE_RELATIONS = SOLE_RELATIONS | {"son", "daughter", "baby", "sister", "brother", "dog", "cat"}
RELATIONS = CLOSE_RELATIONS | {
    *("child", "kid", "sibling", "parent"),
    *("grandmother", "grandfather", "grandson", "granddaughter", "aunt", "uncle", "cousin"),
    *("niece", "nephew", "sister-in-law", "brother-in-law", "friend", "colleague", "coworker"),
    *("roommate", "neighbor"),
}


class Named(Protocol):
    @property
    def public_id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def relation(self) -> str: ...
    @property
    def aliases(self) -> list[str]: ...


Someone = TypeVar("Someone", bound=Named)


def bare(reference: str) -> str:
    return LEADING_MY.sub("", reference)


def handle(reference: str) -> str:
    """The form in which references compare."""
    folded = fold(bare(reference))
    return SYNONYMS.get(folded, folded)


def introduce(reference: str) -> tuple[str, str]:
    """The name and relation of someone known only by this reference."""
    if handle(reference) == SELF:
        return SELF, SELF
    name = bare(reference)
    return name, name if name != reference or handle(name) in RELATIONS else ""


def described(reference: str) -> tuple[str, str] | None:
    """The name and relation in "my daughter Ana", "Ana (daughter)" or "Ana, my daughter"."""
    text = " ".join(reference.split())
    for pattern in DESCRIPTIONS:
        if (match := pattern.fullmatch(text)) and handle(match["relation"]) in RELATIONS:
            name = match["name"]
            # "Friend from work" and "my sister Ana's husband" are not names.
            if not any(word[0].islower() or handle(word) in RELATIONS for word in name.split()):
                return name, bare(match["relation"])
    return None


def is_nameless(person: Named) -> bool:
    """Whether the person is known only by a relation."""
    return handle(person.name) == handle(person.relation)


def label(person: Named) -> str:
    """What a prompt calls the person."""
    if person.relation == SELF:
        return "You"
    if is_nameless(person) or not person.relation:
        return person.name
    return f"{person.name} ({person.relation})"


def first_name(person: Named) -> str | None:
    words = fold(person.name).split()
    describes = is_nameless(person) or any(handle(word) in RELATIONS for word in words)
    return None if describes else words[0]


class Directory(Generic[Someone]):
    """An owner's people by all that they answer to. A name that is merely similar is no match."""

    def __init__(self, people: Iterable[Someone]) -> None:
        self.exact: dict[str, list[Someone]] = defaultdict(list)
        self.by_first_name: dict[str | None, list[Someone]] = defaultdict(list)
        for person in people:
            self.add(person)

    def add(self, person: Someone) -> None:
        for entry in self.entries(person):
            entry.append(person)

    def remove(self, person: Someone) -> None:
        """Call it before changing what the person answers to."""
        for entry in self.entries(person):
            entry.remove(person)

    def entries(self, person: Someone) -> list[list[Someone]]:
        texts = (person.public_id, person.name, person.relation, label(person), *person.aliases)
        words = set(map(handle, texts)) - ({""} if person.relation == SELF else {"", SELF})
        return [self.by_first_name[first_name(person)], *(self.exact[word] for word in words)]

    def answering_to(self, reference: str) -> list[Someone]:
        return self.exact.get(handle(reference), [])

    def candidates(self, reference: str) -> list[Someone]:
        word = handle(reference)
        if word in (SELF, "") or self.exact.get(word):
            return self.exact.get(word, [])
        return self.by_first_name.get(word) or self.by_description(reference)

    def by_description(self, reference: str) -> list[Someone]:
        """Those of that name with that relation or, failing any, with none."""
        # In title case, since a known name is found however it is typed.
        if not (parts := described(reference.title())):
            return []
        name, relation = map(handle, parts)
        named = self.exact.get(name) or self.by_first_name.get(name, [])
        related = [person for person in named if person in self.answering_to(relation)]
        return related or [person for person in named if not person.relation]


def unresolved(reference: str, candidates: Iterable[Named]) -> dict[str, object]:
    return {"ref": reference, "candidates": [brief(person) for person in candidates]}


def brief(person: Named) -> dict[str, str]:
    return {"id": person.public_id, "name": person.name, "relation": person.relation}
