"""The word lists of vocabulary.toml."""

import tomllib
from importlib.resources import files

_LISTS = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


def _classes(name: str) -> dict[str, str]:
    return {word: label for label, words in _LISTS[name].items() for word in words.split()}


EMPTY, BE, PAST, BINDING = map(_words, ["empty", "be", "past", "binding"])
RELATIVE_TIMES, WEEKDAYS, MONTHS = map(_words, ["relative_times", "weekdays", "months"])
SUBJECTLESS, COLLECTIONS = map(_words, ["subjectless", "collections"])
ENVIRONMENTS, FILING, LABELS = map(_words, ["environments", "filing", "labels"])
CHANGES, CUMULATIVE, EXCLUSIVE = map(_words, ["changes", "cumulative", "exclusive"])
GIVING_UP, GIVEN_UP, MOVES = map(_words, ["giving_up", "given_up", "moves"])
FREQUENCIES, DOUBTS = map(_words, ["frequencies", "doubts"])
ROLES, OPTIONAL = map(_classes, ["roles", "optional"])
PREAMBLES: list[str] = _LISTS["preambles"]
PHRASES: dict[str, str] = _LISTS["phrases"]
SAME: dict[str, str] = {other: word for word, others in _LISTS["same"].items() for other in others}
SAME |= {word: str(number) for number, word in enumerate(_LISTS["numbers"].split())}
