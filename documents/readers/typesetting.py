"""Undo what typesetting did to the words of a PDF."""

import unicodedata

import regex

# Ligatures, Arabic letter shapes, and the radicals that some fonts put for Chinese characters.
_GLYPH_FORMS = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]+")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー，、]"
_NEEDLESS_BREAK = regex.compile(rf"(?<={_UNSPACED})\n(?={_UNSPACED})|\xad *\n")
_BROKEN_WORD = regex.compile(r"\b(\p{L}+) ?[-\u2010] *\n *(\p{L}+)")
_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")


def mend(pages: list[str]) -> list[str]:
    pages = [_NEEDLESS_BREAK.sub("", _GLYPH_FORMS.sub(_plain_letters, page)) for page in pages]
    words = {word for page in pages for word in _WORD.findall(_BROKEN_WORD.sub(" ", page).lower())}
    return [_BROKEN_WORD.sub(lambda broken: _rejoin(broken, words), page) for page in pages]


def _plain_letters(glyphs: regex.Match[str]) -> str:
    return unicodedata.normalize("NFKC", glyphs[0])


def _rejoin(broken: regex.Match[str], words: set[str]) -> str:
    """The document's other words tell "well-known" from "retrie-val"."""
    head, tail = broken.groups()
    if f"{head}{tail}".lower() in words:
        return f"{head}{tail}"
    if broken[0].startswith(f"{head} "):
        return broken[0]  # a dash between two words
    is_compound = (
        f"{head}-{tail}".lower() in words
        or (head[-1].islower() and tail[0].isupper())
        or all(len(part) > 3 and part.lower() in words for part in (head, tail))
    )
    return f"{head}-{tail}" if is_compound else f"{head}{tail}"
