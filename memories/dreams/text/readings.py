"""What a whole note says: its sentences, and what its path and date add to them."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import pairwise
from typing import Any

from longmemory.search.text.speakers import named_speaker
from memories.dreams.text import vocabulary as v
from memories.dreams.text.statements import Statement, base_form, statements_of

SAVED_NAME = re.compile(r"/[0-9a-f]{12}\.md$")
PATH_WORD = re.compile(r"[^\W\d_]+|\d+")
PATH_DATE = re.compile(r"\d{4}[-/]?\d\d[-/]?\d\d")
FEW_WORDS = 2
AT_ONCE = timedelta(minutes=1)


@dataclass(eq=False)
class Reading:
    """A note's columns, with what is worked out from them."""

    pk: int
    public_id: str
    version_id: str
    path: str
    content: str
    occurred_at: datetime
    created_at: datetime | None = None
    dated: bool = False
    expires_at: datetime | None = None
    pinned: bool = False
    metadata: dict[str, Any] | None = None
    key: str | None = None

    @cached_property
    def statements(self) -> list[Statement]:
        """Without a title such as "# Notes", or one whose words the text repeats."""
        found = statements_of(self.content)
        said = v.FILING.union(v.LABELS, *(each.words for each in found[1:]))
        has_idle_title = found[1:] and found[0].is_heading and said.issuperset(found[0].words)
        return found[1:] if has_idle_title and v.DOUBTS.isdisjoint(found[0].words) else found

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for statement in self.statements for word in statement.words)

    @property
    def is_chat_line(self) -> bool:
        """`Name: text`, as the save call stores it. In a file that an agent named, it's a label."""
        return bool(SAVED_NAME.search(self.path) and named_speaker(self.content)[0])

    @cached_property
    def is_subjectless(self) -> bool:
        first = PATH_WORD.search(self.content.lower())
        return len(self.words) <= FEW_WORDS or bool(first and first[0] in v.SUBJECTLESS)

    @cached_property
    def subject(self) -> frozenset[str]:
        """Who or what only the path says it is about: `sam` for /customers/sam.md."""
        path = SAVED_NAME.sub("", self.path).lower()
        parts = re.sub(r"\.\w+$", "", path).split("/")
        everywhere = path_words(path)
        named = [path_words(entry) for folder, entry in pairwise(parts) if folder in v.COLLECTIONS]
        named += [everywhere & v.ENVIRONMENTS]
        if self.is_subjectless:
            named += [{w for w in everywhere - v.FILING if len(w) > 1 and not w.isdigit()}]
        said = path_words(" ".join(self.words))
        return frozenset().union(*(words for words in named if not is_named_in(words, said)))

    @cached_property
    def day(self) -> str:
        """The day that it is about, or "" if it would say the same on any."""
        is_relative = not self.words.isdisjoint(v.RELATIVE_TIMES)
        is_event = is_relative or any(statement.is_past for statement in self.statements)
        if is_event and (written := PATH_DATE.search(SAVED_NAME.sub("", self.path))):
            return written[0]
        has_day = is_relative or (self.dated and (is_event or self.is_backdated))
        return self.occurred_at.date().isoformat() if has_day else ""

    @property
    def is_backdated(self) -> bool:
        """The save call dates every memory, by default with the time of the call."""
        return not self.created_at or abs(self.created_at - self.occurred_at) > AT_ONCE


def path_words(text: str) -> set[str]:
    return {base_form(word) for word in PATH_WORD.findall(text.lower())}


def is_named_in(words: set[str], said: set[str]) -> bool:
    """A number after a name that the text has, as in sam-2.md, only tells files apart."""
    return ({word for word in words if not word.isdigit()} - v.FILING or words) <= said
