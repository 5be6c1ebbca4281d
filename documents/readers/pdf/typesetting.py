"""Undo what typesetting did to the words of a PDF."""

import unicodedata

import regex

from longmemory.search.text.spelling import english_lemma

# Ligatures, Arabic letter shapes, and the radicals that some fonts put for Chinese characters.
_GLYPH_FORMS = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2e80-\u2fdf]+")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー，、]"
_NEEDLESS_BREAK = regex.compile(
    rf"(?<=.{{8}}{_UNSPACED})\n(?={_UNSPACED})|\xad *\n|(?<=\w-)\n(?=\d)|(?<=\d-)\n(?=\w)"
)
_BROKEN_WORD = regex.compile(r"\b(\p{L}+) ?[-\u2010] *\n *(\p{L}+)")
_WORD = regex.compile(r"\p{L}+(?:-\p{L}+)*")
_NO_LETTER = regex.compile(r"[\p{Cc}\p{Co}\p{Cn}\ufffd]")
_SYMBOL = regex.compile(r"[!\"#$&'*+;<=>?@\\^_`{|}~]")
_REPEATS = regex.compile(r"(\p{P}|\p{Sm})(\s*\1)+")  # Such as a line to sign on.


def is_garbled(line: str) -> bool:
    """Whether it reads as a font's glyph numbers: control characters, or mostly ASCII's symbols."""
    if (unknown := len(_NO_LETTER.findall(line))) > 2 and unknown > len(line) / 10:
        return True
    symbols = _SYMBOL.findall(line := _REPEATS.sub(" ", line))
    return (
        len(set(symbols)) > 4 and len(symbols) > len(line) / 4 and line.count(" ") < len(line) / 20
    )


def mend(texts: list[str]) -> list[str]:
    texts = [_NEEDLESS_BREAK.sub("", plain_letters(text)) for text in texts]
    words = {word for text in texts for word in _WORD.findall(_BROKEN_WORD.sub(" ", text).lower())}
    return [_BROKEN_WORD.sub(lambda broken: _rejoin(broken, words), text) for text in texts]


def plain_letters(text: str) -> str:
    return _GLYPH_FORMS.sub(lambda glyphs: unicodedata.normalize("NFKC", glyphs[0]), text)


def _rejoin(broken: regex.Match[str], words: set[str]) -> str:
    """The document's other words, and then a dictionary, tell "well-known" from "retrie-val"."""
    head, tail = broken.groups()
    whole, compound = f"{head}{tail}", f"{head}-{tail}"
    if whole.lower() in words:
        return whole
    if broken[0].startswith(f"{head} "):
        return broken[0]  # A dash between two words.
    if compound.lower() in words or len(head) == 1 or (head[-1].islower() and tail[0].isupper()):
        return compound
    if head.lower() in {"non", "self", "well"}:
        return compound
    if _is_english(whole):
        return whole
    # A word that has a hyphen already, such as "state-of-the-art", is broken only at one.
    start, end = broken.span()
    in_chain = "-" in (broken.string[start - 1 : start], broken.string[end : end + 1])
    are_words = all(
        (len(part) > 3 and part.lower() in words)
        or (len(part) > 2 - in_chain and _is_english(part))
        for part in (head, tail)
    )
    return compound if are_words else whole


def _is_english(word: str) -> bool:
    return bool(english_lemma(word.lower()))
