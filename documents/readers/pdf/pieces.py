"""What a PDF page draws: pieces of text, and the lines that may strike them out."""

from bisect import bisect
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

_HIGHEST_STRIKE = 12  # Points above the baseline.


class Piece(NamedTuple):
    """Its position is measured along its own direction, so that rotated text reads the same."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int


class Rule(NamedTuple):
    """A thin horizontal line."""

    left: float
    right: float
    height: float

    def fits(self, crossed: list[Piece]) -> bool:
        """A strike runs only over text. A chart's or a table's line goes beyond it."""
        covered = sum(min(p.right, self.right) - max(p.left, self.left) for p in crossed)
        return covered > 0.7 * (self.right - self.left)


def strikes(rules: list[Rule], pieces: list[Piece]) -> list[Rule]:
    return [rule for rule, crossed in _crossings(rules, pieces) if rule.fits(crossed)]


def without_struck(glyphs: list[Piece], rules: list[Rule]) -> list[Piece]:
    struck = {
        glyph
        for rule, crossed in _crossings(rules, glyphs)
        for glyph in crossed
        if rule.left <= (glyph.left + glyph.right) / 2 <= rule.right
    }
    return [glyph._replace(text=" ") if glyph in struck else glyph for glyph in glyphs]


def _crossings(rules: list[Rule], pieces: list[Piece]) -> Iterator[tuple[Rule, list[Piece]]]:
    """Each rule, with the pieces that it passes through at the height of a strike."""
    baseline = attrgetter("baseline")
    level = sorted((piece for piece in pieces if not piece.angle), key=baseline)
    for rule in rules:
        start, end = (
            bisect(level, rule.height - drop, key=baseline) for drop in (_HIGHEST_STRIKE, 0)
        )
        yield (
            rule,
            [
                piece
                for piece in level[start:end]
                if 0.18 * piece.size < rule.height - piece.baseline < 0.45 * piece.size
                and piece.left < rule.right
                and piece.right > rule.left
            ],
        )
