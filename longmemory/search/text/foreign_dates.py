"""Relative dates in languages other than English, such as `gestern` and `3일 전`.

The phrases are Unicode CLDR's, under cldr/LICENSE. training/relative_dates.py writes the file.
"""

import gzip
import json
import string
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import suppress
from datetime import date
from functools import cache, lru_cache
from importlib.resources import files
from itertools import filterfalse, islice
from typing import Any, NamedTuple

import regex

from longmemory.search.text import grammar, spelling
from longmemory.search.text.periods import Mention, shifted
from longmemory.search.text.words import UNSPACED

DATA_FILE = files(__package__) / "cldr/relative_dates.json.gz"
COUNT = "{0}"
DIGIT = "0"  # Among the words of a text, it stands for any number.
MAX_MENTIONS = 8  # of one pattern
MAX_PHRASES = 32  # tried on one text
# The languages that a text's function words can show it to be in.
RECOGNISED = {
    "ar": "arabic",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "hi": "hindi",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "tr": "turkish",
    "vi": "vietnamese",
}

# After these, "morgen" and "mañana" mean the morning, and a Chinese phrase starts mid-word.
_NOT_AFTER = {
    "morgen": r"\b(?:guten|heute|gestern|am|jeden|den|dem|goede|elke) ",
    "mañana": r"\b(?:la|esta|una|cada) ",
    "前天": "[目以之当當从從提眼面]",
    "后天": "[然以之最今随]",
    "後天": "[然以之最今隨]",
    "明": "[说說证證聪聰发發表文透声聲説]",
    "今": "[如至当當]",
    "上": "[晚早马馬以网網加路]",
    "下": "[一以剩留]",
}
_IS_UNSPACED = regex.compile(rf"[{UNSPACED}]").match
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
# Korean glues a particle to the phrase. Any other syllable makes it another word: 3일 전화.
_KOREAN_END = r"(?=[에엔은는의도부까이가을를만밤말쯤랑와과보였]|\P{Hangul}|$)"
_DIGITS = string.digits.encode()
_NOT_LETTERS = string.punctuation.encode() + _DIGITS
_SEPARATORS = bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS))
_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+|[{UNSPACED}]", regex.VERSION1)


class Phrase(NamedTuple):
    text: str
    language: str
    words: frozenset[str]
    parts: tuple[str, ...]  # what stands before and after its count, without spaces


def words_of(lower: str) -> set[str]:
    """Its runs of letters, each character of a script without spaces, and DIGIT if it has one."""
    encoded = lower.encode()  # Bytes are translated several times faster than a string.
    words = set(encoded.translate(_SEPARATORS).decode().split())
    if not lower.isascii():
        others = set(filterfalse(str.isascii, words))
        words = words - others | set(_WORD.findall(spelling.lower(" ".join(others))))
    if len(encoded.translate(None, _DIGITS)) < len(encoded):
        words.add(DIGIT)
    return words


def mentioned(text: str, lower: str, words: Set[str], today: date) -> Iterator[Mention]:
    """Those in `lower`, which is the text in lower case and has those `words`."""
    index = _index()
    possible = [each for key in index.keys() & words for each in index[key] if each.words <= words]
    if not possible:
        return
    lower = spelling.lower(lower)
    unspaced = lower.replace(" ", "")
    present = (each for each in possible if all(part in unspaced for part in each.parts))
    # Longest first, so that "pasado mañana" is not also "mañana".
    for phrase in sorted(present, key=lambda each: (-len(each.text), each[:2]))[:MAX_PHRASES]:
        language = _data()["languages"][phrase.language]
        matches = list(islice(_pattern(phrase).finditer(lower), MAX_MENTIONS))
        for match in matches if matches and not _is_another_word(phrase, text, words) else ():
            lower = lower.replace(match[0], "|")
            spelt = match.groupdict().get("count", "1")
            count = language["numbers"].get(spelt) or int(spelt)
            with suppress(ValueError, OverflowError):  # before the year 1
                meanings = language["phrases"][phrase.text]
                yield Mention(match[0], [shifted(today, u, s * count) for u, s in meanings], True)


def _is_another_word(phrase: Phrase, text: str, words: Set[str]) -> bool:
    """Whether the rest of the text shows it to be a name or another language's word.

    `hier` is a date in French and not in German, and `Leo` is one only in Swahili.
    """
    word, is_recognised = phrase.text, phrase.language in RECOGNISED
    others = _data()["homographs"].get(word, [])
    if not others and (is_recognised or not (word.isascii() and word.isalpha())):
        return False
    if not (rest := words - phrase.words - {DIGIT}):
        return "en" in others and not is_recognised
    if regex.search(rf"[\p{{L}},] {word.title()}\b|{word.title()} \p{{Lu}}", text):
        return word.title() != word  # A script without capitals has no names to show.
    own = grammar.count_function_words(RECOGNISED[phrase.language], rest) if is_recognised else 0
    other = max(grammar.count_function_words(RECOGNISED[code], rest) for code in ["en", *others])
    if own or other:
        return other > own
    return all(spelling.english_lemma(each) or each.title() in text for each in rest)


@lru_cache(maxsize=512)
def _pattern(phrase: Phrase) -> regex.Pattern[str]:
    text, numbers = phrase.text, _data()["languages"][phrase.language]["numbers"]
    count = "|".join([r"(?<![\d.,])\d{1,3}", *map(regex.escape, numbers)])
    # Spaces are optional in these scripts: CLDR has "3 日前", and people write "3日前".
    is_unspaced = _IS_UNSPACED(text.replace(COUNT, "").strip())
    body = regex.escape(text).replace(regex.escape(COUNT), f"(?P<count>{count}) ?")
    body = body.replace(r"\ ", " ?") if is_unspaced else body
    if regex.search(r"\p{Hangul}", text):
        start, end = r"(?<!\p{Hangul})", _KOREAN_END
    elif is_unspaced:
        start, end = r"(?<![十百千])" if text.startswith(COUNT) else "", ""
    else:
        start, end = f"(?<!{_LETTER})", f"(?!{_LETTER})"
    guards = "".join(f"(?<!{before})" for key, before in _NOT_AFTER.items() if text.startswith(key))
    return regex.compile(guards + start + body + end, regex.VERSION1)


@cache
def _index() -> dict[str, list[Phrase]]:
    """Each phrase under its longest word, so that a text is tried only for a few."""
    index = defaultdict(list)
    for code, language in _data()["languages"].items():
        for text in language["phrases"]:
            words = words_of(text) - {DIGIT}
            phrase = Phrase(text, code, frozenset(words), tuple(text.replace(" ", "").split(COUNT)))
            index[max(sorted(words), key=len)].append(phrase)
    return dict(index)


@cache
def _data() -> dict[str, Any]:
    return dict(json.loads(gzip.decompress(DATA_FILE.read_bytes())))
