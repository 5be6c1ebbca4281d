"""Reduce each sentence of a note to the words that carry its meaning."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import takewhile

from longmemory.search.text import spelling
from memories.dreams.text import vocabulary as v

FENCED = re.compile(r"(```.*?(?:```|\Z))", re.DOTALL)
SENTENCE_END = re.compile(r"(?<=[^\s.][.!?;])\s+(?=\S)|(?<=[。！？])")
BULLET = re.compile(r"^(?:[-*•>]|#+) +")
PREAMBLE = re.compile(
    rf"^(?:(?:{'|'.join(v.PREAMBLES)})\b[:,]? |(?:{'|'.join(sorted(v.LABELS))})(?:[:,]| [-–—]) )+",
    re.IGNORECASE,
)
PHRASE = re.compile(rf"(?<!\S)(?:{'|'.join(v.PHRASES)})(?!\S)", re.IGNORECASE)
CONTRACTIONS = {"n't": " not", "'m": " am", "'re": " are", "'ve": " have", "'ll": " will"}
CONTRACTION = re.compile(rf"(?<=[a-z])(?:{'|'.join(CONTRACTIONS)}|'s)\b", re.IGNORECASE)
TIME = re.compile(r"\b(\d\d?)(?::00|(:\d\d))? ?([ap])\.?m\b", re.IGNORECASE)
UNIT = re.compile(r"(?<!\S)(\d+)(?=(?:[KMGT]B|ms|kg|km|mg)\b)")
THOUSANDS = re.compile(r"(?<![\d,.])\d{1,3}(?:,\d{3})+(?![\d,])")
HYPHENATED = re.compile(r"(?<!\S)([A-Za-z][a-z]+)-([a-z]{2,})(?=[.,!]?(?:\s|$))")
QUOTES = "`\"'“”()"
AUXILIARIES = frozenset(["can", "may", "not", "will"])
TIMES = v.WEEKDAYS | v.MONTHS | v.FREQUENCIES
VERBS = ("happen", "have", "keep", "use")  # of the optional words
POSSESSIVE, EMPHASIS = "'s", re.compile(r"\*\*(\w[^*]*)\*\*")


@dataclass
class Statement:
    """One sentence. "We never deploy on Fridays" has the words `not deploy every friday`."""

    words: list[str] = field(default_factory=list)
    optional: set[str] = field(default_factory=set)
    roles: dict[str, str] = field(default_factory=dict)  # by word: the preposition before it
    objects: set[str] = field(default_factory=set)  # the words after an optional verb
    names: set[str] = field(default_factory=set)
    starts: set[str] = field(default_factory=set)  # the words that start a phrase
    subject: list[str] | None = None  # the words before the first verb, if that is a listed one
    verbs: int = 0
    is_past: bool = False
    is_heading: bool = False
    announces_change: bool = False

    @cached_property
    def units(self) -> tuple[str, ...]:
        """The words, with each binding one joined to the next."""
        joined = "".join(word + (" " if word in v.BINDING else "\n") for word in self.words)
        return tuple(joined.splitlines())

    @cached_property
    def key(self) -> int:
        """Equal for any two that may say the same."""
        return hash((self.is_past, *sorted(self.units)))

    @cached_property
    def topic(self) -> frozenset[str]:
        return frozenset(self.words) - v.BINDING - v.CHANGES - {"every"}

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset(filter(is_value, self.words))


def is_value(word: str) -> bool:
    return word in TIMES or any(map(str.isdigit, word))


def is_common_word(word: str) -> bool:
    """An English word that is no value."""
    return bool(spelling.english_lemma(word)) and not is_value(word)


def statements_of(text: str) -> list[Statement]:
    found = []
    for place, part in enumerate(FENCED.split(unicodedata.normalize("NFC", text))):
        if place % 2:
            found.append(Statement([part]))
            continue
        for line in part.replace("’", "'").splitlines():
            # In code and YAML, indentation has meaning.
            indent = [str(len(line) - len(line.lstrip()))] if found and line[:1].isspace() else []
            for sentence in SENTENCE_END.split(BULLET.sub("", line.strip())):
                if (statement := read(sentence)).words or statement.optional:
                    statement.is_heading = line.startswith("#") or sentence.endswith(":")
                    statement.words += [f"\t{width}" for width in indent]
                    found.append(statement)
    return found


def read(sentence: str) -> Statement:
    tokens = list(tokens_of(sentence.lower() if sentence.isupper() else sentence))
    reader = Reader()
    for place, token in enumerate(tokens):
        reader.take(token, is_first=place == 0, is_last=place == len(tokens) - 1)
    return reader.finish()


class Reader:
    """Builds a statement from its tokens, in order."""

    def __init__(self) -> None:
        self.said = Statement()
        self.role = ""
        self.starts_phrase = self.follows_be = self.follows_verb = False
        self.participle: int | None = None  # the place of a passive verb

    def take(self, token: str, *, is_first: bool, is_last: bool) -> None:
        said, lower = self.said, token.lower()
        is_name = not is_first and token[0].isupper() and token != "I"
        word = base_form(token, is_participle=self.follows_be and not is_name)
        said.announces_change |= lower in v.CHANGES
        if is_name and (token.isupper() or lower not in v.EMPTY):
            said.names.add(word)
            self.add(token, word)
        elif lower in v.BE or lower in v.PAST or token == ":":
            said.is_past |= lower in v.PAST
            said.words += ["had"] * (lower == "had")
            self.verb(is_be=token != ":")
        elif token == POSSESSIVE:
            said.roles |= dict.fromkeys(said.words[-1:], "of")
            self.phrase("")
        elif token == ",":
            self.phrase("")
        elif lower == "to" and "prefer" in said.words[-5:-1]:
            self.add(token, "over")
        elif lower in v.ROLES and not is_last:
            self.phrase(v.ROLES[lower])
        elif word in ("all", "always", "must") and said.words[-1:] == ["not"]:
            self.add(token, word)  # "Not always" is not "not".
        elif label := v.OPTIONAL.get(word):
            said.optional.add(label)
            if label in VERBS:
                self.verb(is_be=False)
                self.follows_verb = True
        elif not (lower in v.EMPTY or (lower == "you" and is_first)) or is_last:
            if is_past_form(lower) and self.follows_be and self.participle is None:
                self.participle = len(said.words)
            said.is_past |= is_past_form(lower) and not self.follows_be
            self.add(token, word)

    def verb(self, *, is_be: bool) -> None:
        said = self.said
        said.subject = said.words.copy() if said.subject is None else said.subject
        said.verbs += not self.starts_phrase
        self.phrase("")
        self.follows_be = is_be

    def phrase(self, role: str) -> None:
        self.role, self.starts_phrase, self.follows_verb = role, True, False

    def add(self, token: str, word: str) -> None:
        said = self.said
        if word in v.BINDING:
            self.phrase("")
        elif self.role:
            said.roles[word] = self.role
        new = ["every", word] if word in v.WEEKDAYS and token.lower() != word else [word]
        said.words += new
        said.starts.update(new[: self.starts_phrase])
        said.objects.update(new if self.follows_verb else ())
        self.starts_phrase = word in v.BINDING

    def finish(self) -> Statement:
        """A passive is turned round: "Billing is owned by Ann" reads as "Ann owns billing"."""
        said, at = self.said, self.participle
        subject = list(takewhile(lambda word: word not in AUXILIARIES, said.subject or ()))
        if at is not None and subject and AUXILIARIES.issuperset(said.words[len(subject) : at]):
            verb, rest = said.words[len(subject) : at + 1], said.words[at + 1 :]
            said.starts.difference_update(verb)
            # "Is cut by 5" and "is paid by Friday" name no one who does it.
            if rest[:1] == ["by"] and not any(is_value(w) or w in v.BINDING for w in rest[1:]):
                said.starts.difference_update(rest[1:2])
                said.words = [*rest[1:], *verb, *subject]
            else:
                said.words = [*verb, *subject, *rest]
        return said


def tokens_of(sentence: str) -> Iterator[str]:
    """Symbols stay with their word, so that `-5`, `$5` and `5%` differ."""
    text = PREAMBLE.sub("", EMPHASIS.sub(r"\1", " ".join(sentence.split())))
    text = PHRASE.sub(lambda phrase: v.PHRASES.get(phrase[0].lower(), phrase[0]), text)
    text = CONTRACTION.sub(lambda end: CONTRACTIONS.get(end[0].lower(), " 's"), text)
    text = TIME.sub(lambda time: f"{time[1]}{time[2] or ''}{time[3].lower()}m", text)
    text = THOUSANDS.sub(lambda number: number[0].replace(",", ""), UNIT.sub(r"\1 ", text))
    has_digit = any(map(str.isdigit, text))  # Then a dash may be a minus or a range.
    for chunk in HYPHENATED.sub(split_compound, text).split():
        bare = chunk.rstrip(QUOTES + ".,:;!?。！").lstrip(QUOTES)
        if chunk in ("=", "-", "–", "—"):
            yield ":" if chunk == "=" or not has_digit else "-"
        else:
            yield chunk if chunk == POSSESSIVE else bare or chunk
            yield from (
                mark for mark in ",:?" if bare and mark in chunk[chunk.find(bare) :][len(bare) :]
            )


def split_compound(match: re.Match[str]) -> str:
    """`well-known` is `well known`."""
    is_listed = match[0].lower() in v.SAME or match[0].lower() in v.EXCLUSIVE
    are_words = all(spelling.english_lemma(part.lower()) for part in match.groups())
    return " ".join(match.groups()) if are_words and not is_listed else match[0]


@lru_cache(maxsize=20_000)
def base_form(token: str, *, is_participle: bool = False) -> str:
    """Without case and inflection, but with its tense. Codes, flags and paths keep their case."""
    lower = token.lower()
    if not lower.isalpha():
        is_code = token[0] == "-" or "/" in token or any(map(str.isdigit, token))
        return v.SAME.get(lower, token if is_code else lower)
    if lower.removesuffix("s") in v.WEEKDAYS:
        return lower.removesuffix("s")
    is_inflected = lower.endswith(("s", "ing")) or (is_participle and is_past_form(lower))
    if is_inflected and lower not in v.SAME:
        lower = spelling.english_lemma(lower) or lower
    return v.SAME.get(lower, lower)


@lru_cache(maxsize=20_000)
def is_past_form(lower: str) -> bool:
    lemma = spelling.english_lemma(lower) or lower
    is_inflected = lemma != lower and (lemma + lower).isalpha() and lower not in v.SAME
    return is_inflected and not lower.endswith(("s", "ing", "er", "est", "a"))
