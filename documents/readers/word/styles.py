"""What Word works out when it shows a file: inherited formatting, and automatic numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from documents.readers.inline import numeral
from documents.readers.office import Element, attribute

_HEADING_STYLE = re.compile(r"heading \d|title", re.IGNORECASE)
_BODY_TEXT_LEVEL = "9"
_NUMERALS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_PLACEHOLDER = re.compile(r"%([1-9])")


def _by_id(parts: list[Element], tag: str, key: str) -> dict[str, Element]:
    return {attribute(each, key): each for part in parts for each in part.iterfind(f"{{*}}{tag}")}


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._styles = _by_id(parts, "style", "styleId")

    def lineage(self, properties: Element | None) -> Iterator[Element]:
        """The style that a `pPr` or an `rPr` names, then those that it is based on."""
        names = () if properties is None else properties.iterchildren("{*}pStyle", "{*}rStyle")
        name, seen = attribute(next(iter(names), None)), set()
        while name not in seen and (style := self._styles.get(name)) is not None:
            seen.add(name)
            yield style
            name = attribute(style.find("{*}basedOn"))

    def find(self, element: Element, kind: str, path: str) -> Element | None:
        """A setting of a paragraph (`pPr`) or a run (`rPr`): its own, or else its style's."""
        for holder in element, *self.lineage(element.find(f"{{*}}{kind}")):
            if (found := holder.find(f"{{*}}{kind}/{{*}}{path}")) is not None:
                return found
        return None

    def is_heading(self, paragraph: Element) -> bool:
        """A style's id is in the author's language. Its name is in English."""
        if level := attribute(self.find(paragraph, "pPr", "outlineLvl")):
            return level != _BODY_TEXT_LEVEL
        style = next(self.lineage(paragraph.find("{*}pPr")), None)
        return style is not None and bool(
            _HEADING_STYLE.fullmatch(attribute(style.find("{*}name")))
        )


class Numbering:
    """Counts the paragraphs that it is given, so give each once and in order."""

    def __init__(self, parts: list[Element], styles: Styles) -> None:
        self._styles = styles
        self._lists = _by_id(parts, "num", "numId")
        self._definitions = _by_id(parts, "abstractNum", "abstractNumId")
        self._by_style = {
            attribute(each.find("{*}styleLink")): each for each in self._definitions.values()
        }
        # Lists that share a definition go on counting together, unless one says where it starts.
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._started: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Such as "3.2. ". A bullet has none."""
        instance = self._lists.get(attribute(self._styles.find(paragraph, "pPr", "numPr/{*}numId")))
        if instance is None or (definition := self._definition(instance)) is None:
            return ""
        overrides = _by_id([instance], "lvlOverride", "ilvl")
        levels = _by_id([definition, *overrides.values()], "lvl", "ilvl")
        depth = int(attribute(self._styles.find(paragraph, "pPr", "numPr/{*}ilvl")) or 0)
        if (level := levels.get(str(depth))) is None:
            return ""
        counts = self._counts[definition]
        for above in range(min(depth, 9)):
            counts.setdefault(above, int(_setting(levels.get(str(above)), "start") or 1))
        restart = _setting(overrides.get(str(depth)), "startOverride")
        if restart and (instance, depth) not in self._started:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts.get(depth, int(_setting(level, "start") or 0) - 1) + 1
        self._started.add((instance, depth))
        for below in [each for each in counts if each > depth]:
            if _setting(levels.get(str(below)), "lvlRestart") != "0":
                del counts[below]
        return _written(level, levels, counts)

    def _definition(self, instance: Element) -> Element | None:
        definition = self._definitions.get(_setting(instance, "abstractNumId"))
        link = _setting(definition, "numStyleLink")
        return self._by_style.get(link) if link else definition


def _written(level: Element, levels: dict[str, Element], counts: dict[int, int]) -> str:
    def number(placeholder: re.Match[str]) -> str:
        depth = int(placeholder[1]) - 1
        style = _setting(levels.get(str(depth)), "numFmt")
        if style == "none":
            return ""
        is_arabic = level.find("{*}isLgl") is not None
        text = numeral(counts.get(depth, 1), "1" if is_arabic else _NUMERALS.get(style, "1"))
        return text.zfill(2) if style == "decimalZero" else text

    if _setting(level, "numFmt") == "bullet":
        return ""
    return f"{_PLACEHOLDER.sub(number, _setting(level, 'lvlText'))} ".lstrip()


def _setting(parent: Element | None, name: str) -> str:
    return "" if parent is None else attribute(parent.find(f"{{*}}{name}"))
