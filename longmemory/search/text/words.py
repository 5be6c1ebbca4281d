"""Find the words of a text in any script, and the terms that stand for each in the index."""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, islice
from typing import NamedTuple

import regex

from longmemory.search.text import spelling, vectors

MAX_WORD_CHARS = 64
GRAM_CHARS = 4
FORM_BITS = 0xFFFF

# Korean has spaces, but glues particles and compounds together, so it is read like Chinese.
_SYLLABIC = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ーｰﾞﾟ"
UNSPACED = _SYLLABIC + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# ASCII is told apart first: looking up each character's script takes four times as long.
_NOT_ASCII = r"[^\x00-\x7f]"
_LETTER = rf"[a-zA-Z0-9[{_NOT_ASCII}&&[[\p{{L}}\p{{N}}]--[{UNSPACED}]]]]"
_JOINER = r"[\p{M}\u00ad\u200c\u200d]"
_UNSPACED_RUN = rf"(?:[[{UNSPACED}]&&[\p{{L}}\p{{N}}]]\p{{M}}*)+"
TOKEN = regex.compile(
    rf"{_LETTER}[{_LETTER}{_JOINER}]{{0,{MAX_WORD_CHARS}}}"
    r"(?:(?<=[nN])['’][tT]\b|(?<=\p{L})(?:\+\+|#)(?!\w))?"  # won't is not won; C++ is not C
    rf"|(?={_NOT_ASCII})(?:{_UNSPACED_RUN}|\p{{Emoji_Presentation}})",
    regex.VERSION1,
)
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}]").match
_IS_SYLLABIC = regex.compile(rf"[{_SYLLABIC}]").match
_SHORT_PREFIX = re.compile(r"(?<![\w-])[A-Za-z]{1,2}-[A-Za-z]{2,20}(?![\w-])")
_DOTTED_NUMBER = re.compile(r"(?<!\d)\d{1,9}(?:\.\d{1,9}){1,5}")
_CAMEL_HUMP = regex.compile(r"\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+")
_HAS_DOTTED_NUMBER = re.compile(r"\.\d").search
_LETTERS_OR_DIGITS = regex.compile(r"\d+|\D+")
_CHARACTER = regex.compile(r"\X")


class Word(NamedTuple):
    lower: str
    term: int  # shared by all the word's forms
    parts: tuple[int, ...] = ()  # terms for fragments, which find compounds and unknown forms
    pieces: int = 0  # its rows in the vector table, 16 bits each


class Found(NamedTuple):
    word: Word
    start: int
    end: int
    is_fragment: bool = False  # too short to be a match by itself


def words(text: str) -> list[Word]:
    found = []
    for token in TOKEN.findall(text):
        if token.isascii() or not _IS_UNSPACED(token):
            found.append(_spaced_word(token))
        else:
            found += [gram.word for gram in _grams(token, 0)]
    return found + [each.word for each in _joined(text)]


def locate(text: str) -> Iterator[Found]:
    """The same words, with where each stands."""
    for token in TOKEN.finditer(text):
        if token[0].isascii() or not _IS_UNSPACED(token[0]):
            yield Found(_spaced_word(token[0]), *token.span())
        else:
            yield from _grams(token[0], token.start())
    yield from _joined(text)


def _joined(text: str) -> Iterator[Found]:
    """Words that span tokens: `Wi-Fi` is also `wifi`, and `3.10.2` is `3.10` and `3.10.2`."""
    for match in _SHORT_PREFIX.finditer(text) if "-" in text else ():
        yield Found(_spaced_word(match[0].replace("-", "")), *match.span())
    for match in _DOTTED_NUMBER.finditer(text) if _HAS_DOTTED_NUMBER(text) else ():
        for number in islice(accumulate(match[0].split("."), "{}.{}".format), 1, None):
            word = Word(number, term(spelling.fold(number)))
            yield Found(word, match.start(), match.start() + len(number))


def is_unspaced(word: Word) -> bool:
    return bool(_IS_UNSPACED(word.lower))


def term(text: str) -> int:
    """A 48-bit hash. The 16 bits below it are left free to tell its forms apart."""
    return int.from_bytes(blake2b(text.encode(), digest_size=6).digest(), signed=True) << 16


def label_term(label: str) -> int:
    """No word has a space, so no query finds a label."""
    return term(f"label {label}")


@lru_cache(maxsize=20_000)
def _spaced_word(token: str) -> Word:
    if token.isascii() and token.isdigit():  # A table has many, and none is in a dictionary.
        return Word(token, term(token))
    lower, folded = spelling.lower(token), spelling.fold(token)
    lemma = spelling.english_lemma(folded)
    parts = _camel_case_words(token) or ([] if lemma else _fragments(folded))
    if folded != lower:
        parts.append(f"={lower}")  # accents tell Vietnamese words apart
    pieces = vectors.packed_pieces(lemma or folded) if folded.isascii() and folded.isalpha() else 0
    whole = term(spelling.stem(lemma or folded))
    return Word(lower, whole, tuple(dict.fromkeys(map(term, parts))), pieces)


def _camel_case_words(token: str) -> list[str]:
    """`getTaxRate` holds `get`, `tax` and `rate`. `iPhone` is one word."""
    humps = [spelling.fold(hump) for hump in _CAMEL_HUMP.findall(token)]
    if sum(len(hump) > 1 and hump.isalpha() for hump in humps) < 2:
        return []
    return [spelling.stem(spelling.english_lemma(hump) or hump) for hump in humps]


def _fragments(folded: str) -> list[str]:
    """Of a code, its letters and numbers; of a word in no dictionary, its character n-grams."""
    runs = _LETTERS_OR_DIGITS.findall(folded)
    if len(runs) > 1:
        return [spelling.stem(run) for run in runs]
    if folded.isdigit() or len(folded) < GRAM_CHARS:
        return []
    marked = f"<{folded}>"
    return [f"~{marked[i : i + GRAM_CHARS]}" for i in range(len(marked) - GRAM_CHARS + 1)]


def _grams(run: str, offset: int) -> Iterator[Found]:
    """With no spaces to go by, every short sequence of characters counts as a word."""
    edges = [0, *(character.end() for character in _CHARACTER.finditer(run))]
    longest = min(2 if _IS_SYLLABIC(run) else 3, len(edges) - 1)
    for size in range(max(longest - 1, 1), longest + 1):
        for start, end in zip(edges, edges[size:], strict=False):
            word = _gram(run[start:end][:MAX_WORD_CHARS])
            yield Found(word, offset + start, offset + end, is_fragment=size < longest)


@lru_cache(maxsize=20_000)
def _gram(characters: str) -> Word:
    lower = spelling.lower(characters)
    return Word(lower, term(lower))
