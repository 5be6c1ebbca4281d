"""A search's results as one block of text for a prompt."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from longmemory.core.budget import Item, Queue, fit
from longmemory.core.prompt import CHARS_PER_TOKEN, inline
from longmemory.search.text.speakers import Origin
from memories.notes.search import Found, Result
from preferences.recall.reading import Recall
from stores.passwords import Passwords

NOTES, EVENTS, PASSAGES = "### Relevant notes", "### Relevant events", "### Relevant documents"
PREFERENCES = ""  # They follow the block's own heading.
OUTDATED = "likely outdated"


class Context(NamedTuple):
    text: str
    omitted: int  # lines that the budget left out


@dataclass
class Writer:
    """A line's key is its section's heading and a number. Headings are keys too."""

    zone: ZoneInfo | None
    own_store_id: str | None
    passwords: Passwords

    def __post_init__(self) -> None:
        self.lines: dict[Hashable, str] = {}

    def write(
        self,
        preferences: Recall,
        found: Found,
        events: list[Result],
        passages: list[Result],
        *,
        token_budget: int,
    ) -> Context:
        """Rules stay whatever they cost. Sets `in_context` on the memories that it shows."""
        top = [preferences.heading, *filter(self.is_safe, preferences.rule_lines)]
        notes = found.memories | found.related
        matches, pins = self.note_items(found, notes)
        queues = [
            Queue(matches, 3),
            Queue(self.items(PASSAGES, passages, map(passage_line, passages)), 3),
            Queue(self.preference_items(preferences.relevant_lines), 2),
            Queue(pins, 2),
            Queue(self.items(EVENTS, events, map(self.event_line, events)), 1),
            Queue(self.preference_items(preferences.other_lines), 1),
        ]
        taken = fit(queues, token_budget * CHARS_PER_TOKEN - len("\n".join(top)))
        sections: dict[str, list[str]] = {PREFERENCES: top, NOTES: [], PASSAGES: [], EVENTS: []}
        for key in self.lines:
            if key in taken:
                sections[key[0]].append(self.lines[key])  # type: ignore[index]
        for ref, note in notes.items():
            note["in_context"] = (NOTES, ref) in taken
        for heading in NOTES, EVENTS, PASSAGES:
            top += ["", heading, *sections[heading]] if sections[heading] else []
        omitted = len(self.lines.keys() - taken) + preferences.omitted
        return Context("\n".join(top) if len(top) > 1 else "", omitted)

    def note_items(self, found: Found, notes: dict[int, Result]) -> tuple[list[Item], list[Item]]:
        """Each note with its companions: the unpinned, and the pinned."""
        groups = [[ref, *found.hits[ref].companions] for ref in found.shown]
        wanted = {ref for group in groups for ref in group}
        for ref in sorted(wanted, key=lambda ref: found.hits[ref].place):
            if self.is_safe(line := self.note_line(notes[ref]), notes[ref]["text"]):
                self.lines[NOTES, ref] = line
        matches: list[Item] = []
        pins: list[Item] = []
        for group in groups:
            if (NOTES, group[0]) in self.lines:
                keys = [(NOTES, ref) for ref in group if (NOTES, ref) in self.lines]
                (pins if notes[group[0]]["pinned"] else matches).append(self.item(NOTES, keys))
        return matches, pins

    def preference_items(self, lines: list[str]) -> list[Item]:
        return self.items(PREFERENCES, [{"text": ""}] * len(lines), lines)

    def items(self, heading: str, results: list[Result], lines: Iterable[str]) -> list[Item]:
        items = []
        for result, line in zip(results, lines, strict=True):
            if self.is_safe(line, result["text"]):
                self.lines[key := (heading, len(self.lines))] = line
                items.append(self.item(heading, [key]))
        return items

    def item(self, heading: str, keys: list[tuple[str, int]]) -> Item:
        costs: dict[Hashable, int] = {key: len(self.lines[key]) + 1 for key in keys}
        return costs | {heading: len(heading) + 2 if heading else 0}

    def is_safe(self, *texts: str) -> bool:
        """A text may be older than the password that it holds."""
        return not (self.passwords and self.passwords.found_in(list(texts)))

    def note_line(self, note: Result) -> str:
        facts = self.day(note)
        if note["outdated_by"]:
            facts += f", {OUTDATED}"
        if note["memory_store_id"] != self.own_store_id:  # An agent can then open and mend it.
            facts += f", {inline(note['path'])}"
        name = note["role"] and Origin(note["role"], note["name"] or "").name
        return f"- [{facts}] " + inline(f"{name}: {note['text']}" if name else note["text"])

    def event_line(self, event: Result) -> str:
        return f"- [{self.day(event)}] {inline(event['text'])}"

    def day(self, result: Result) -> str:
        when: str = result["occurred_at"]
        return (
            f"{datetime.fromisoformat(when).astimezone(self.zone):%F}" if self.zone else when[:10]
        )


def passage_line(passage: Result) -> str:
    page = f", page {passage['page']}" if passage["page"] else ""
    heading = passage["heading"]
    heading = f", {heading}" if heading and not passage["text"].startswith(heading) else ""
    return "- From " + inline(f"{passage['name']}{page}{heading}: {passage['text']}")
