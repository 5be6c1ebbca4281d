"""Read the examples, whose formats README.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

EXAMPLES = Path(__file__).with_name("examples")
NOW = datetime(2026, 12, 31, 12, tzinfo=UTC)
TURN = timedelta(seconds=20)
HELD_OUT = {"f", "m"}  # Authors whom the classifiers never see. The tests judge them on these.
SPEAKERS = {"u": "User", "a": "Assistant", "n": ""}

_LINE = re.compile(r"([uan])(?:\[(\w+)([@\w ]*?)(?: ends ([\w ]+))?\])?: (.*)")


@dataclass
class Line:
    text: str
    at: datetime = NOW
    speaker: str = ""
    label: str = ""  # Only a lasting fact has one.
    areas: tuple[str, ...] = ()
    ends: tuple[str, ...] = ()

    @property
    def saved(self) -> str:
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass
class Question:
    kind: str
    text: str
    needs: tuple[str, ...] = ()  # The labels of lines.
    areas: tuple[str, ...] = ()

    @property
    def needs_memory(self) -> bool:
        return self.kind not in ("none", "generic", "passing")


@dataclass
class Life:
    author: str
    lines: list[Line] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    now: datetime = NOW


def lives() -> list[Life]:
    return [_life(path) for path in sorted(EXAMPLES.glob("*/*.life"))]


def cards() -> list[Life]:
    """Each as a short life: the fact, then its look-alike and its change."""
    return [
        _card(path.parent.name, card.splitlines())
        for path in sorted(EXAMPLES.glob("*/*.cards"))
        for card in re.split(r"\n\s*\n", path.read_text().strip())
    ]


def messages() -> Iterator[tuple[str, Question]]:
    """The single lines, each with its author."""
    for path in sorted(EXAMPLES.glob("*/*.lines")):
        for line in filter(None, path.read_text().splitlines()):
            kind, areas, text = _tagged(line)
            yield path.parent.name, Question(kind, text.replace("\\n", "\n"), areas=areas)


def _life(path: Path) -> Life:
    life, at = Life(path.parent.name), NOW
    for text in path.read_text().splitlines():
        if text.startswith("="):
            at = datetime.fromisoformat(text[2:]).replace(tzinfo=UTC)
        elif text.startswith("?"):
            life.questions.append(_question(text, life.lines))
        elif match := _LINE.fullmatch(text):
            who, label, tags, ends, said = match.groups("")
            said = said.replace("\\n", "\n")
            life.lines.append(Line(said, at, SPEAKERS[who], label, _areas(tags), (*ends.split(),)))
            at += TURN
        elif text:
            raise ValueError(f"{path}: Can't read {text!r}.")
    return life


def _question(text: str, lines: list[Line]) -> Question:
    kind, _, rest = text[2:].partition(" | ")
    message, _, labels = rest.rpartition(" |")
    needs = tuple(labels.replace(",", " ").split())
    areas = (area for line in lines if line.label in needs for area in line.areas)
    return Question(kind, message, needs, tuple(dict.fromkeys(areas)))


def _card(author: str, texts: list[str]) -> Life:
    card = Life(author)
    for kind, areas, text in map(_tagged, texts):
        areas = areas or card.lines[0].areas
        if kind == "request":
            card.questions.append(Question("implicit", text, ("fact",), areas))
        else:
            ends = ("fact",) if kind == "change" else ()
            card.lines.append(Line(text, label=kind, areas=areas, ends=ends))
    return card


def _tagged(line: str) -> tuple[str, tuple[str, ...], str]:
    head, _, text = line.partition(": ")
    return head.split()[0], _areas(head), text


def _areas(tags: str) -> tuple[str, ...]:
    return tuple(re.findall(r"@(\w+)", tags))
