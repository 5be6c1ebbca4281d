"""A search's results as one block of text for a prompt."""

from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from longmemory.core.prompt import fit, inline
from preferences.recall.reading import Recall


def write_context(
    preferences: Recall,
    *,
    memories: list[dict[str, Any]],
    events: list[dict[str, Any]],
    documents: list[dict[str, Any]],
    zone: ZoneInfo | None,
    token_budget: int,
) -> tuple[str, int]:
    """The block, and how many lines the budget left out. Pinned memories get room first."""
    notes = sorted(memories, key=lambda memory: not memory["pinned"])
    sections = [
        ("### Relevant notes", [dated_line(note, zone) for note in notes]),
        ("### Relevant events", [dated_line(event, zone) for event in events]),
        ("### Relevant documents", [passage_line(passage) for passage in documents]),
    ]
    rules, others = preferences.rule_lines, preferences.relevant_lines + preferences.other_lines
    return fit(preferences.heading, rules, others, sections, token_budget=token_budget)


def dated_line(result: dict[str, Any], zone: ZoneInfo | None) -> str:
    when = result["occurred_at"]
    day = datetime.fromisoformat(when).astimezone(zone).date() if zone else when[:10]
    return f"- [{day}] {inline(result['text'])}"


def passage_line(passage: dict[str, Any]) -> str:
    page = f", page {passage['page']}" if passage["page"] else ""
    heading = passage["heading"]
    heading = f", {heading}" if heading and not passage["text"].startswith(heading) else ""
    return "- From " + inline(f"{passage['name']}{page}{heading}: {passage['text']}")
