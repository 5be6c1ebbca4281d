"""Tell a query's function words from the words that say what it is about."""

import re
import tomllib
from collections.abc import Set
from functools import cache
from importlib.resources import files

from longmemory.search.text import spelling
from longmemory.search.text.words import Found, is_unspaced

_LISTS = tomllib.loads(files(__package__).joinpath("function_words.toml").read_text("utf-8"))
_ENGLISH = frozenset(_LISTS["english"].split())
_ALSO_NOUNS = frozenset(_LISTS["also_nouns"].split())
_UNSPACED = re.compile("|".join(_LISTS["unspaced"].split()))
_MID_SENTENCE = re.compile(r"[a-z,] ")


class Grammar:
    """The function words of one text."""

    def __init__(self, text: str, found: list[Found]) -> None:
        self._text = text
        words = {each.word.lower for each in found}
        self._words = frozenset() if words <= _ALSO_NOUNS else _function_words(words)
        self._unspaced = {at for each in _UNSPACED.finditer(text) for at in range(*each.span())}

    def holds(self, found: Found) -> bool:
        if self._unspaced and is_unspaced(found.word):
            return not self._unspaced.isdisjoint(range(found.start, found.end))
        if found.word.lower in self._words:
            return not self._is_name(found)
        return found.word.lower.endswith("n't")

    def isolates(self, found: Found) -> bool:
        """Whether grammar or punctuation on both sides shows a fragment to be a whole word."""
        sides = found.start - 1, found.end
        return all(at in self._unspaced or not self._text[at : at + 1].isalpha() for at in sides)

    def _is_name(self, found: Found) -> bool:
        """Like Will in "where is Will?"."""
        return (
            found.word.lower in _ALSO_NOUNS
            and self._text[found.start].isupper()
            and bool(_MID_SENTENCE.match(self._text, max(found.start - 2, 0), found.start))
        )


def count_function_words(language: str, words: Set[str]) -> int:
    """How many of the words, in lower case, are function words of that language."""
    listed = _ENGLISH if language == "english" else _other_languages(accents=True)[language]
    return len(listed.intersection(words))


def is_foreign(words: set[str]) -> bool:
    """Whether the function words among these, in lower case, are another language's."""
    return _function_words(words) is not _ENGLISH


def _function_words(words: set[str]) -> frozenset[str]:
    """Those of the language that fits best. One word that is English too proves nothing."""
    accents, english = not "".join(words).isascii(), len(_ENGLISH & words)
    if len(_any_other_language(accents=accents) & words) <= english:
        return _ENGLISH
    languages = _other_languages(accents=accents)
    other = max(languages.values(), key=lambda language: len(language & words))
    if len(shared := other & words) <= english:
        return _ENGLISH
    return other if len(shared) > 1 or not spelling.english_lemma(min(shared)) else _ENGLISH


@cache
def _any_other_language(*, accents: bool) -> frozenset[str]:
    return frozenset().union(*_other_languages(accents=accents).values())


@cache
def _other_languages(*, accents: bool) -> dict[str, frozenset[str]]:
    """Where accents are typed they count: in Vietnamese, đâu is "where" but đầu is "head"."""
    spell = spelling.lower if accents else spelling.fold
    return {name: frozenset(map(spell, words.split())) for name, words in _LISTS["other"].items()}
