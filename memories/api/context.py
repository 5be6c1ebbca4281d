"""A search's results as one block of text for a prompt."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from longmemory.core.budget import Queue, fit
from longmemory.core.prompt import CHARS_PER_TOKEN, inline
from longmemory.search.text.speakers import Origin
from memories.notes.search import Found, Result
from preferences.recall.reading import Recall
from stores.passwords import Passwords

OUTDATED = "likely outdated"
HEADING_LEVELS = 6
ENDS = tuple(".!?:。！？")  # A paragraph or table row that ends otherwise is followed by a ¶.


class Context(NamedTuple):
    text: str
    omitted: int  # lines that the budget left out


@dataclass(eq=False, slots=True)
class Section:
    heading: str  # Empty for preferences, which follow the block's own heading.
    lines: dict[int, str]

    def queue(self, share: int, groups: Iterable[list[int]] | None = None) -> Queue:
        """Each line is an item, or else each group of them. All share the heading's cost."""
        heading = {self: len(self.heading) + 2 if self.heading else 0}
        items = [
            heading | {(self, n): len(self.lines[n]) + 1 for n in group if n in self.lines}
            for group in ([[n] for n in self.lines] if groups is None else groups)
            if group[0] in self.lines
        ]
        return Queue(items, share)


@dataclass
class Writer:
    zone: ZoneInfo | None
    own_store_id: str | None
    passwords: Passwords  # A text may be older than the password that it holds.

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
        top = [preferences.heading, *self.preferences(preferences.rule_lines).lines.values()]
        sections = [
            self.preferences(preferences.relevant_lines),
            self.preferences(preferences.other_lines),
            notes := self.section("### Relevant notes", found.in_time_order(), self.note_line),
            self.section("### Relevant events", enumerate(events), self.event_line),
            self.section("### Relevant documents", enumerate(passages), passage_line),
        ]
        text, omitted = joined(top, sections), 0
        if len(text) > (chars := token_budget * CHARS_PER_TOKEN):
            omitted = trim(sections, found, chars - len("\n".join(top)))
            text = joined(top, sections)
        for ref in notes.lines:
            found.notes[ref]["in_context"] = True
        return Context(text, omitted + preferences.omitted)

    def preferences(self, lines: list[str]) -> Section:
        safe = [line for line in lines if not self.passwords.found_in(line)]
        return Section("", dict(enumerate(safe)))

    def section(
        self, heading: str, results: Iterable[tuple[int, Result]], line: Callable[[Result], str]
    ) -> Section:
        if self.passwords:  # Making a line can alter a password, or put one together.
            holds = self.passwords.found_in
            results = [(n, each) for n, each in results if not holds([each["text"], line(each)])]
        return Section(heading, {number: line(result) for number, result in results})

    def note_line(self, note: Result) -> str:
        about, text = self.day(note["occurred_at"]), note["text"]
        if note["outdated_by"]:
            about += f", {OUTDATED}"
        if note["memory_store_id"] != self.own_store_id:  # An agent can then open and mend it.
            about += f", {inline(note['path'])}"
        if note["role"]:
            text = f"{Origin(note['role'], note['name'] or '').name}: {text}"
        return f"- [{about}] {inline(text)}"

    def event_line(self, event: Result) -> str:
        return f"- [{self.day(event['occurred_at'])}] {inline(event['text'])}"

    def day(self, stamp: str) -> str:
        if self.zone is None:
            return stamp[:10]
        return datetime.fromisoformat(stamp).astimezone(self.zone).date().isoformat()


def passage_line(passage: Result) -> str:
    """The headings that open a passage join its source, so that they don't run into its text."""
    page = f"page {passage['page']}" if passage["page"] else ""
    parts = [part for each in passage["text"].split("\n\n") if (part := inline(each))]
    heading = inline(passage["heading"] or "")
    leading = parts[:-1][:HEADING_LEVELS]
    opening = max((n for n, part in enumerate(leading, 1) if part == heading), default=0)
    headings = " > ".join(dict.fromkeys(parts[:opening])) or heading
    source = ", ".join(filter(None, [passage["name"], page, headings]))
    text = " ".join(part if part.endswith(ENDS) else f"{part} ¶" for part in parts[opening:-1])
    return "- From " + inline(f"{source}: {text} {''.join(parts[-1:])}")


def joined(top: list[str], sections: list[Section]) -> str:
    lines = list(top)
    for section in sections:
        if section.heading and section.lines:
            lines += "", section.heading
        lines += section.lines.values()
    return "\n".join(lines) if len(lines) > 1 else ""


def trim(sections: list[Section], found: Found, chars: int) -> int:
    """Keep the lines that fit, and count the others. A note comes with its companions."""
    relevant, others, notes, events, passages = sections
    groups = [[ref, *found.hits[ref].companions] for ref in found.shown]
    queues = [
        notes.queue(3, [group for group in groups if not found.notes[group[0]]["pinned"]]),
        passages.queue(3),
        relevant.queue(2),
        notes.queue(2, [group for group in groups if found.notes[group[0]]["pinned"]]),
        events.queue(1),
        others.queue(1),
    ]
    taken, before = fit(queues, chars), sum(len(section.lines) for section in sections)
    for section in sections:
        section.lines = {n: line for n, line in section.lines.items() if (section, n) in taken}
    return before - sum(len(section.lines) for section in sections)
