"""Which notes seem to contradict or outdate each other, or nearly repeat each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from longmemory.search.arrays import Floats
from longmemory.search.text import spelling, vectors
from longmemory.search.understanding.changes import LIKELY, VERY_LIKELY
from memories.dreams.text import vocabulary as v
from memories.dreams.text.readings import Reading
from memories.dreams.text.statements import Statement, is_value

HOLDERS = 40  # of the sentences with a word, the newest that are looked at
RAREST = 6  # of a sentence's words, those that are looked up
NEIGHBOURS = 12  # of the sentences found, those that share the most words and are compared
MOST_SENTENCES = 200  # of a note
MOST_ENDED = 3  # findings for one note
ALTERNATIVES = 0.25  # the cosine from which two words may be answers to one question


class Sentence(NamedTuple):
    note: Reading
    statement: Statement


class Earlier:
    """The sentences of the notes so far, by word. Give it notes in time order."""

    def __init__(self) -> None:
        self._sentences: list[Sentence] = []
        self._holders: dict[object, list[int]] = defaultdict(list)

    def add(self, note: Reading) -> None:
        for statement in claims_of(note):
            for word in keys_of(statement):
                self._holders[word, note.subject].append(len(self._sentences))
            self._sentences.append(Sentence(note, statement))

    def near(self, note: Reading) -> Iterator[tuple[Sentence, Statement]]:
        """For each of the note's sentences, the earlier ones that share its rarer words."""
        for statement in claims_of(note):
            holders = (self._holders.get((word, note.subject)) for word in keys_of(statement))
            shared = Counter[int]()
            for places in sorted(filter(None, holders), key=len)[:RAREST]:
                shared.update(places[: -HOLDERS - 1 : -1])
            for place, _ in shared.most_common(NEIGHBOURS):
                yield self._sentences[place], statement

    def compare(
        self, note: Reading, links: Mapping[Reading, float]
    ) -> tuple[list[Reading], list[Reading]]:
        """The earlier notes that it conflicts with, and those that it may repeat.

        `links` has the probability, by the model of changes, that it ends an earlier note.
        """
        linked = [
            (Sentence(old, before), after)
            for old in links
            for before in claims_of(old)[:3]
            for after in claims_of(note)[:3]
            if old.subject == note.subject
        ]
        conflicts, repeats = {}, {}
        for (old, before), after in [*self.near(note), *linked]:
            if have_other_titles(old, note):
                continue
            if conflict(before, after, links.get(old, 0)):
                conflicts[old] = True
            elif may_repeat(old, note):
                repeats[old] = True
        return [*conflicts][:MOST_ENDED], [old for old in repeats if old not in conflicts][:1]


def keys_of(statement: Statement) -> list[object]:
    """Its words, and all but its values together, which is rare even where each word is common."""
    return [*sorted(statement.topic), statement.topic - statement.values]


def have_other_titles(old: Reading, new: Reading) -> bool:
    """As two notes have that are laid out alike under "# Sam" and "# Ana"."""
    one, other = old.statements[0], new.statements[0]
    if not (one.is_heading and other.is_heading):
        return False
    return bool(one.topic - new.words and other.topic - old.words)


def claims_of(note: Reading) -> list[Statement]:
    """A heading claims nothing, and what merely happened stays true."""
    return [
        each
        for each in note.statements[:MOST_SENTENCES]
        if not each.is_heading and "?" not in each.words
        if each.announces_change or not each.is_past
    ]


def may_repeat(old: Reading, new: Reading) -> bool:
    """One has the other's words and a few more, none of them a value, a name or a negation."""
    fewer, more = sorted([old.words, new.words], key=len)
    if not (fewer <= more and 4 * len(fewer) >= 3 * len(more) and old.day == new.day):
        return False
    names = {name for note in (old, new) for each in note.statements for name in each.names}
    facts = names | v.BINDING | v.ENVIRONMENTS
    return not (old.key or new.key or any(is_value(w) or w in facts for w in more - fewer))


def conflict(old: Statement, new: Statement, link: float) -> bool:
    if have_other_settings(old, new):
        return False
    if replaces_by_name(new, old) or replaces_by_name(old, new):
        return True
    if have_other_subjects(old, new):
        return False
    if new.announces_change or old.announces_change:
        return ends(new, old, link) if new.announces_change else ends(old, new, 0)
    if is_negated(old) != is_negated(new):
        return are_opposites(old, new)
    return not is_negated(old) and have_other_answers(old, new, link)


def is_negated(statement: Statement) -> bool:
    return "not" in statement.words


def subject_of(statement: Statement) -> frozenset[str]:
    """If its verb isn't known, its first word and any names after it. Empty for "I" and "we"."""
    if statement.subject is None and statement.optional & {"i", "we"}:
        return frozenset()
    names = takewhile(statement.names.__contains__, statement.words[1:])
    words = [*statement.words[:1], *names] if statement.subject is None else statement.subject
    return statement.topic.intersection(words)


def have_other_settings(old: Statement, new: Statement) -> bool:
    """One is about staging and one about production, or each is "for" something else."""
    environments = [each.topic & v.ENVIRONMENTS for each in (old, new)]
    if all(environments) and environments[0].isdisjoint(environments[1]):
        return True
    purposes = [{w for w, role in each.roles.items() if role == "of"} for each in (old, new)]
    return bool(purposes[0] - new.topic - old.values and purposes[1] - old.topic - new.values)


def have_other_subjects(old: Statement, new: Statement) -> bool:
    if old.topic & new.topic & v.EXCLUSIVE and old.words[2:] and old.words[-2:] == new.words[-2:]:
        return False  # In "Ann owns billing", Ann is the answer.
    return bool(subject_of(old) - new.topic and subject_of(new) - old.topic)


def replaces_by_name(new: Statement, old: Statement) -> bool:
    """As "Yarn is deprecated" and "Intercom replaces Zendesk" do, whoever used those."""
    if not new.announces_change or old.announces_change or is_negated(old):
        return False
    gone = {word for verb, word in pairwise(new.words) if verb.startswith("replace")}
    gone |= subject_of(new) if v.GIVEN_UP.intersection(new.words) else set()
    return bool(gone) and gone <= old.topic and not new.topic <= old.topic


def ends(new: Statement, old: Statement, link: float) -> bool:
    """Whether the change that `new` announces is to what `old` states."""
    shared, unshared = old.topic & new.topic, old.topic - new.topic
    given_up = old.topic & {word for marker, word in pairwise(new.words) if marker in v.GIVING_UP}
    if given_up and not (is_negated(old) or old.announces_change):
        return len(shared) > 1 or link > LIKELY or any(is_name(w, old, new) for w in given_up)
    if is_negated(old) != is_negated(new) and are_opposites(old, new):
        return True
    if not unshared or (new.topic <= old.topic and is_negated(old) == is_negated(new)):
        return False
    if v.MOVES.intersection(new.words) and is_placed(old, new):
        return True
    is_covered = len(shared) > max(1, len(unshared - old.values))
    return is_covered or link > VERY_LIKELY or (link > LIKELY and len(shared) > 1)


def is_placed(old: Statement, new: Statement) -> bool:
    """Whether `old` says where something is, or what it runs on, that `new` speaks of."""
    if subject := subject_of(old):
        return bool(old.optional & {"keep", "use"}) and subject <= new.topic
    return {"i", "keep"} <= old.optional and "i" in new.optional and new.words[0] in v.MOVES


def are_opposites(old: Statement, new: Statement) -> bool:
    """Given that just one is negated: whether they otherwise say about the same."""
    fewer, more = sorted([old.topic, new.topic], key=len)
    facts = old.values | new.values | old.names | new.names
    is_close = fewer <= more and 3 * len(more - fewer) <= len(fewer)
    return bool(fewer) and is_close and facts.isdisjoint(more - fewer)


def have_other_answers(old: Statement, new: Statement, link: float) -> bool:
    """Whether they are one sentence with another number, day, name or choice in it."""
    shared, only_old, only_new = old.topic & new.topic, old.topic - new.topic, new.topic - old.topic
    if not (shared and only_old and only_new):
        return False
    if only_old & old.values and only_new & new.values:
        words = [only_old - old.values, only_new - new.values]
        if all(words) and (words[0] | words[1]) & (old.names | new.names):
            return False
        room = len(shared) + (link > LIKELY) - (3 if all(words) else 1)
        return len(words[0] | words[1]) <= room
    is_cumulative = shared & v.CUMULATIVE or "have" in old.optional
    if is_cumulative or old.values != new.values or max(len(only_old), len(only_new)) > 2:
        return False
    are_names = [is_name(word, old, new) for word in only_old | only_new]
    if all(are_names) or (any(are_names) and shared & v.EXCLUSIVE):
        return True
    end_alike = old.words[-1] in only_old & old.starts or new.words[-1] in only_new & new.starts
    is_choice = (end_alike and len(shared) > 1) or likeness(only_old, only_new) > ALTERNATIVES
    return is_choice and (len(shared) > 1 or link > LIKELY)


def is_name(word: str, old: Statement, new: Statement) -> bool:
    return word in old.names or word in new.names or not spelling.english_lemma(word)


def likeness(words: Set[str], others: Set[str]) -> float:
    return max(float(vector_of(one) @ vector_of(other)) for one in words for other in others)


@lru_cache(maxsize=2000)
def vector_of(word: str) -> Floats:
    return vectors.of_text(vectors.pieces(word.lower()[:64]))
