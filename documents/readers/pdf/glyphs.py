"""Where each piece of a PDF page's text stands.

pypdf decodes the fonts. Its own text has no positions, and in both of its modes runs the numbers of
a tight table together, so the page's drawing operators are followed here (ISO 32000, section 9.4).
"""

import math
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

from pypdf import PageObject
from pypdf.generic import ContentStream, DictionaryObject, StreamObject
from pypdf.generic._font import Font  # Not public, so pyproject.toml holds pypdf to one series.

from documents.readers.pdf.pieces import Piece, Rule, strikes, without_struck

UNKNOWN = "\ufffd"
_Matrix = tuple[float, ...]
_IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)
_RULE_POINTS = 2  # The thickest line that can be a strike.
_SETTINGS = {b"Tc": "letter_spacing", b"Tw": "word_spacing", b"Tz": "scale", b"TL": "leading"}
_SETTINGS |= {b"Ts": "rise"}


class _Font:
    def __init__(self, resource: DictionaryObject) -> None:
        self.font = Font.from_font_resource(resource)
        is_numbered = str(resource.get("/Encoding")).startswith("/Identity")
        # Such a font says which shapes to draw, but not which letters they are.
        self.is_unmapped = is_numbered and "/ToUnicode" not in resource

    def text(self, codes: str) -> str:
        if self.is_unmapped:
            return UNKNOWN * len(codes)
        if isinstance(names := self.font.encoding, dict) and not self.font.character_map:
            letters = (names.get(ord(code), code) for code in codes)
            return "".join(UNKNOWN if len(t) > 1 and t[0] == "/" else t for t in letters)  # /g17
        return "".join(self.font.get_unicode_characters(codes))


@dataclass
class _State:
    """What `q` saves and `Q` restores."""

    matrix: _Matrix = _IDENTITY
    font: _Font | None = None
    size: float = 1
    letter_spacing: float = 0
    word_spacing: float = 0
    scale: float = 100
    leading: float = 0
    rise: float = 0


class Glyphs:
    """One for a file, so that each font is decoded once."""

    def __init__(self) -> None:
        self._fonts: dict[int, tuple[DictionaryObject, _Font]] = {}
        self._line: _Matrix = _IDENTITY
        self._advance = 0.0
        self._rules: list[Rule] = []
        self._by_glyph = False

    def of_page(self, page: PageObject) -> list[Piece]:
        """Without the text that is struck out."""
        pieces = self._pieces(page, by_glyph=False)
        if found := strikes(self._rules, pieces):  # One may cover only part of a piece.
            return without_struck(self._pieces(page, by_glyph=True), found)
        return pieces

    def _pieces(self, page: PageObject, *, by_glyph: bool) -> list[Piece]:
        self._rules, self._by_glyph = [], by_glyph
        return list(self._draw(page.get_contents(), page.get_inherited("/Resources"), _State(), ()))

    def _draw(self, stream: Any, resources: Any, state: _State, forms: tuple) -> Iterator[Piece]:
        if stream is None:
            return
        saved: list[_State] = []
        pen = 0.0, 0.0
        for operands, operator in ContentStream(stream, None, "bytes").operations:
            numbers = [float(each) for each in operands if isinstance(each, int | float)]
            match operator, numbers:
                case b"q", _:
                    saved.append(copy(state))
                case b"Q", _ if saved:
                    state = saved.pop()
                case b"cm", [_, _, _, _, _, _]:
                    state.matrix = _product(tuple(numbers), state.matrix)
                case b"m" | b"l", [x, y]:
                    if operator == b"l":
                        self._add_rule(*pen, x, y, state)
                    pen = x, y
                case b"re", [x, y, width, height]:
                    self._add_rule(x, y, x + width, y + height, state)
                case b"Tf", [size]:
                    state.font, state.size = self._font(resources, operands[0]), size
                case b"Do", _ if operands:
                    form = _resource(resources, "/XObject", operands[0])
                    if _is_form(form) and id(form) not in forms:
                        inner = copy(state)
                        matrix = form.get_inherited("/Matrix", _IDENTITY)
                        inner.matrix = _product(tuple(map(float, matrix)), state.matrix)
                        own = form.get("/Resources", resources)
                        yield from self._draw(form, own, inner, (*forms, id(form)))
                case _, [value] if operator in _SETTINGS:
                    setattr(state, _SETTINGS[operator], value)
                case _:
                    self._move(operator, numbers, state)
                    if operator in {b"Tj", b"TJ", b"'", b'"'} and operands:
                        shown = operands[-1]
                        yield from self._show(shown if isinstance(shown, list) else [shown], state)

    def _add_rule(self, x1: float, y1: float, x2: float, y2: float, state: _State) -> None:
        ends = (_product((1, 0, 0, 1, x, y), state.matrix)[4:] for x, y in ((x1, y1), (x2, y2)))
        (left, y1), (right, y2) = sorted(ends)
        if abs(y2 - y1) < _RULE_POINTS < right - left:
            self._rules.append(Rule(left, right, (y1 + y2) / 2))

    def _move(self, operator: bytes, numbers: list[float], state: _State) -> None:
        match operator, numbers:
            case b"BT", _:
                self._line = _IDENTITY
            case b"Tm", [_, _, _, _, _, _]:
                self._line = tuple(numbers)
            case b"Td" | b"TD", [x, y]:
                state.leading = -y if operator == b"TD" else state.leading
                self._line = _product((1, 0, 0, 1, x, y), self._line)
            case b"T*" | b"'" | b'"', _:
                if len(numbers) == 2:
                    state.word_spacing, state.letter_spacing = numbers
                self._line = _product((1, 0, 0, 1, 0, -state.leading), self._line)
            case _:
                return
        self._advance = 0

    def _show(self, items: list[Any], state: _State) -> Iterator[Piece]:
        a, b, c, d, x, y = _product(self._line, state.matrix)
        if not (stretch := math.hypot(a, b)) or (font := state.font) is None:
            return
        x, y = x + c * state.rise, y + d * state.rise
        start, baseline = (x * a + y * b) / stretch, (y * a - x * b) / stretch
        size, angle = abs(state.size) * math.hypot(c, d), round(math.degrees(math.atan2(b, a)))
        scale = state.scale / 100
        for item in items:
            if isinstance(item, int | float):
                self._advance -= item / 1000 * state.size * scale
            elif isinstance(item, bytes):
                codes = font.font.decode(item)
                # Wide spacing may be all that parts two cells, so each glyph is placed by itself.
                is_wide = max(state.letter_spacing, abs(state.word_spacing)) > abs(state.size) / 10
                for run in codes if is_wide or self._by_glyph else [codes]:
                    width = font.font.get_advance(run, font_size=state.size) / 1000
                    spacing = font.font.get_spacing(
                        run, character_spacing=state.letter_spacing, word_spacing=state.word_spacing
                    )
                    left = start + self._advance * stretch
                    right = left + (width if is_wide else width + spacing) * scale * stretch
                    self._advance += (width + spacing) * scale
                    yield Piece(font.text(run), left, right, baseline, size, angle)

    def _font(self, resources: Any, name: str) -> _Font:
        resource = _resource(resources, "/Font", name)
        if id(resource) not in self._fonts:  # The entry keeps the resource, and so its id.
            self._fonts[id(resource)] = resource, _Font(resource)
        return self._fonts[id(resource)][1]


def _resource(resources: Any, kind: str, name: str) -> Any:
    return resources.get_object()[kind][name]


def _is_form(resource: Any) -> bool:
    return isinstance(resource, StreamObject) and resource.get("/Subtype") == "/Form"


def _product(first: _Matrix, second: _Matrix) -> _Matrix:
    a, b, c, d, e, f = first
    g, h, i, j, k, m = second
    return (
        a * g + b * i,
        a * h + b * j,
        c * g + d * i,
        c * h + d * j,
        e * g + f * i + k,
        e * h + f * j + m,
    )
