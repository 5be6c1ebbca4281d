"""Reduce a word to what its spellings and forms have in common."""

import unicodedata
from collections.abc import Mapping
from functools import cache

import regex
from anyascii import anyascii
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from Stemmer import Stemmer

_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\N{ARABIC TATWEEL}]")
_LATIN = regex.compile(r"\p{Latin}+")
# Marks that writers leave out at will. Those of Indic scripts are vowels, and stay.
_OPTIONAL_MARKS = regex.compile(
    r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}]\p{Mn}*)(?<!и)\p{Mn}"
)
# The dictionary reads these as parts of "ain't", "can't" or "gonna", and "JS" as a plural.
_ABBREVIATIONS = {"ai", "ca", "dat", "don", "na", "nt", "sos", "ta", "ver", "vis", "wo", "ya"}
_DIGIT = regex.compile(r"\d")
_SCRIPT = regex.compile(
    r"(?<russian>\p{Cyrillic})|(?<greek>\p{Greek})|(?<arabic>\p{Arabic})"
    r"|(?<hindi>\p{Devanagari})|(?<tamil>\p{Tamil})|(?<armenian>\p{Armenian})"
)


def lower(word: str) -> str:
    """Without case, ligatures or width."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", word)).casefold().replace("’", "'")


def fold(word: str) -> str:
    """Without accents either: Łódź is lodz."""
    word = lower(word)
    if word.isascii():
        return word
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word))
    bare = _DIGIT.sub(lambda digit: str(int(digit[0])) if digit[0].isdecimal() else digit[0], bare)
    return unicodedata.normalize("NFC", _LATIN.sub(lambda run: anyascii(run[0]).lower(), bare))


def english_lemma(folded: str) -> str | None:
    """The dictionary form, if this is an English word: bought is buy."""
    lemma = _english().get(folded)
    if lemma and (folded in _ABBREVIATIONS or (len(lemma) == 1 and folded.endswith("s"))):
        return folded
    return lemma and lemma.lower()


def stem(folded: str) -> str:
    """Without its endings, by the rules of its script's most written language."""
    script = _SCRIPT.match(folded)
    # A stemmer holds state, so threads can't share one.
    stemmed: str = Stemmer((script and script.lastgroup) or "english", 0).stemWord(folded)
    # Snowball leaves allergy as "allergi", but allergic as "allerg".
    return stemmed.removesuffix("i") if len(stemmed) > 6 else stemmed


@cache
def _english() -> Mapping[str, str]:
    return StreamDictionaryFactory().get_dictionary("en")
