"""Which notes can go because another says all that they do. Only rules decide, never a score."""

from collections import defaultdict
from collections.abc import Iterable

from longmemory.core.db.labels import canonical
from memories.dreams.text import vocabulary as v
from memories.dreams.text.readings import Reading
from memories.dreams.text.statements import Statement, is_common_word

CANDIDATES = 50  # notes with one of its sentences that a note is compared with
LATEST_START = 100  # in sentences: how far into a note another is looked for
LONGEST_REORDERED = 10  # words


class Kept:
    """The notes that stay, by their sentences."""

    def __init__(self) -> None:
        self._holders: dict[object, list[Reading]] = defaultdict(list)

    def add(self, note: Reading) -> None:
        for key in {statement.key for statement in note.statements}:
            self._holders[key, note.subject].append(note)

    def saying(self, note: Reading, subject: frozenset[str]) -> Iterable[Reading]:
        """Those about `subject` whose texts say all that this one's does."""
        holders = (self._holders.get((each.key, subject), []) for each in note.statements)
        fewest = min(holders, key=len, default=[])
        return (other for other in fewest[-CANDIDATES:] if says_all(other, note))

    def replacement(self, note: Reading) -> Reading | None:
        return next((n for n in self.saying(note, note.subject) if has_details(n, note)), None)


def fullest_first(notes: Iterable[Reading]) -> list[Reading]:
    """The order in which to offer notes to `Kept`. Of equals, the newest stays."""

    def claim(note: Reading) -> tuple[object, ...]:
        says = len(note.statements), sum(len(each.optional) for each in note.statements)
        details = bool(note.key), note.pinned, not note.expires_at, len(note.metadata or ())
        return *says, *details, note.expires_at or note.occurred_at, note.pk

    return sorted(notes, key=claim, reverse=True)


def has_details(kept: Reading, note: Reading) -> bool:
    """Whether `kept` has the note's day, pin, lifetime and metadata. A key is never shared."""
    labels, wanted = kept.metadata or {}, note.metadata or {}
    return (
        not note.key
        and note.day in ("", kept.day)
        and kept.pinned >= note.pinned
        and (not kept.expires_at or bool(note.expires_at and note.expires_at <= kept.expires_at))
        and canonical(labels | wanted) == canonical(labels)
    )


def says_all(kept: Reading, note: Reading) -> bool:
    """Whether the note's sentences stand in `kept`, together and in order."""
    wanted = note.statements
    for start in range(min(len(kept.statements) - len(wanted) + 1, LATEST_START)):
        if all(implies(kept.statements[start + n], each) for n, each in enumerate(wanted)):
            return True
        if note.is_subjectless or qualifies_what_follows(kept.statements[start], note):
            break
    return False


def qualifies_what_follows(statement: Statement, note: Reading) -> bool:
    """As "# Staging", "# Ana" and "This no longer works." do, and "# Logging" doesn't."""
    words = set(statement.words) - note.words
    if statement.announces_change or "not" in statement.words or words & v.DOUBTS:
        return True
    return statement.is_heading and not all(
        is_common_word(word) and word not in v.ENVIRONMENTS | v.BINDING for word in words
    )


def implies(kept: Statement, other: Statement) -> bool:
    # A note that names nobody is as much "ours" as one that says so.
    understood = set() if "i" in kept.optional else {"we"}
    understood |= {"always", "must"} if "not" in kept.words else set()
    return (
        (kept.is_past, sorted(kept.units)) == (other.is_past, sorted(other.units))
        and kept.optional | understood >= other.optional
        and have_same_roles(kept, other)
        and (kept.units == other.units or is_reordering(kept, other))
    )


def have_same_roles(one: Statement, other: Statement) -> bool:
    """Not so in "Ann is Bo's boss" and "Bo is Ann's boss", or "in 5 days" and "for 5 days"."""
    in_both = one.roles.keys() & other.roles.keys()
    if any(one.roles[word] != other.roles[word] for word in in_both):
        return False
    roles, other_roles = set(one.roles.values()), set(other.roles.values())
    have_objects = one.objects and other.objects
    return (
        roles & other_roles == {one.roles[word] for word in in_both}
        and ("to" in roles) == ("to" in other_roles)
        and not (have_objects and one.objects.isdisjoint(other.objects))
    )


def is_reordering(one: Statement, other: Statement) -> bool:
    """Whether one phrase has moved, in a sentence too simple for that to change its meaning.

    Two words that change places around a third, as in "Ann pays Bo", are not one move.
    """
    if len(one.units) > LONGEST_REORDERED or min(one.verbs, other.verbs) > 1:
        return False
    moved = [at for at, unit in enumerate(one.units) if unit != other.units[at]]
    return any(is_move(one, other, span) for span in (slice(moved[0], moved[-1] + 1), slice(None)))


def is_move(one: Statement, other: Statement, span: slice) -> bool:
    """Whether the span reads A B in one and B A in the other, and no numbers change places."""
    units = one.units[span]
    for cut in range(1, len(units)):
        a, b = units[:cut], units[cut:]
        is_phrase = b[0].split()[0] in one.starts or a[0].split()[0] in other.starts
        if is_phrase and b + a == other.units[span]:
            return not all(any(map(str.isdigit, "".join(part))) for part in (a, b))
    return False
