"""Write the shipped phrases for relative dates from Unicode CLDR 48.2.

    npm install --prefix FOLDER cldr-core@48.2.0 cldr-dates-full@48.2.0 cldr-rbnf@48.2.0
    python -m training.relative_dates FOLDER/node_modules

It takes every language but English that CLDR covers at its "modern" level.
"""

import gzip
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from simplemma.strategies.dictionaries import StreamDictionaryFactory

from longmemory.search.text import spelling
from longmemory.search.text.foreign_dates import COUNT, DATA_FILE, RECOGNISED
from longmemory.search.text.periods import WEEKDAYS

UNITS = {unit: unit for unit in ("day", "week", "month", "year")}
UNITS |= {weekday[:3]: weekday for weekday in WEEKDAYS}
HIGHEST_NUMBER = 12
DICTIONARIES = {
    code: StreamDictionaryFactory().get_dictionary(code) for code in RECOGNISED if code != "vi"
}

Phrases = dict[str, list[tuple[str, int]]]  # each with the units and steps that it can mean


def read(path: Path) -> Any:
    return json.loads(path.read_bytes())


def spellings(phrase: str) -> set[str]:
    """As CLDR has it and, in Latin letters, as it is typed without accents."""
    lower, folded = spelling.lower(phrase), spelling.fold(phrase)
    is_distinct = folded.isascii() and not languages_with(folded)
    return {lower, folded} if is_distinct else {lower}


def languages_with(word: str) -> set[str]:
    """Those whose dictionary has it, as a word or as a name."""
    return {
        code for code, words in DICTIONARIES.items() if words.get(word) or words.get(word.title())
    }


def meanings(fields: Mapping[str, Any]) -> Iterator[tuple[str, str, int]]:
    for field, unit in UNITS.items():
        for name, value in fields[field].items():
            if name.startswith("relative-type-"):
                yield value, unit, int(name.removeprefix("relative-type-"))
            elif name.startswith("relativeTime-type-") and unit not in WEEKDAYS:
                yield from (
                    (each, unit, -1 if name.endswith("past") else 1)
                    for each in value.values()
                    if COUNT in each
                )


def phrases(fields: Mapping[str, Any], fallbacks: set[str]) -> Phrases:
    found = defaultdict(set)
    for phrase, unit, steps in meanings(fields):
        for spelt in spellings(phrase) if phrase not in fallbacks else ():
            found[spelt.rstrip(".")].add((unit, steps))
    return {phrase: sorted(found[phrase]) for phrase in sorted(found)}


def numbers(path: Path) -> dict[str, int]:
    """The words for small numbers, in every gender and case."""
    rule_sets = read(path)["rbnf"]["rbnf"]["SpelloutRules"] if path.exists() else {}
    return {
        spelt: int(value)
        for name, rules in rule_sets.items()
        if re.match("%spellout-(cardinal|numbering$)", name) and "financial" not in name
        for value, rule in rules
        if value.isdigit() and 1 <= int(value) <= HIGHEST_NUMBER and not re.search(r"[=←→$]", rule)
        for spelt in sorted(spellings(rule.rstrip(";")))
    }


def main(packages: Path) -> None:
    def fields(code: str) -> Any:
        return read(packages / f"cldr-dates-full/main/{code}/dateFields.json")["main"][code][
            "dates"
        ]["fields"]

    levels = read(packages / "cldr-core/coverageLevels.json")["coverageLevels"]
    # A language that lacks a phrase inherits the root locale's.
    fallbacks = {phrase for code in ("en", "und") for phrase, *_ in meanings(fields(code))}
    languages: dict[str, dict[str, Any]] = {
        code: {
            "phrases": phrases(fields(code), fallbacks),
            "numbers": numbers(packages / f"cldr-rbnf/rbnf/{code}.json"),
        }
        for code, level in levels.items()
        if level == "modern" and code not in ("en", "hi-Latn")  # The second has English words.
    }
    users = defaultdict(set)
    for code, language in languages.items():
        for word in filter(str.isalpha, language["phrases"]):
            users[word].add(code)
    others = {word: sorted(languages_with(word) - users[word]) for word in sorted(users)}
    homographs = {word: codes for word, codes in others.items() if codes}
    data = json.dumps({"languages": languages, "homographs": homographs}, ensure_ascii=False)
    Path(str(DATA_FILE)).write_bytes(gzip.compress(data.encode(), mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
