"""What kind of sentence a memory or a query is, going by plain English marker words."""

import enum
from collections.abc import Set


class Cue(enum.IntEnum):
    """One bit each. An `IntFlag` would run Python code for every `|` and `&`."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[int]) -> int:
        return 1 << count

    SPEAKER = enum.auto()  # starts with "Name:"
    ASSISTANT = enum.auto()
    MERGES = enum.auto()  # shown once with its copies
    SHORT = enum.auto()
    QUESTION = enum.auto()
    FIRST_PERSON = enum.auto()
    TIME = enum.auto()
    QUANTITY = enum.auto()
    STANCE = enum.auto()  # a taste, a need or a standing wish
    NAME = enum.auto()  # a capital inside a sentence
    ASKS_WHEN = enum.auto()
    ASKS_QUANTITY = enum.auto()
    ASKS_NAME = enum.auto()
    ASKS_ADVICE = enum.auto()
    ASKS_RECAP = enum.auto()
    REFERS_BACK = enum.auto()


_MARKERS = {
    Cue.FIRST_PERSON: "i my me we our 我 私",
    Cue.TIME: """yesterday today tonight tomorrow ago last next recently since week weeks weekend
        month months year years monday tuesday wednesday thursday friday saturday sunday
        january february march april june july august september october november december""",
    Cue.QUANTITY: "two three four five six seven eight nine ten twice dozen hundred thousand",
    Cue.STANCE: """prefer prefers preference dislike dislikes hate hates avoid avoids favorite
        favourite always never only allergic allergy intolerant cannot can't don't won't refuse""",
    Cue.ASKS_WHEN: "when date long ago",
    Cue.ASKS_QUANTITY: "many much long old",
    Cue.ASKS_NAME: "where which who name",
    Cue.ASKS_ADVICE: """recommend recommendation recommendations suggest suggestion suggestions
        should advice tips ideas best good ways help""",
    Cue.ASKS_RECAP: """summary summarize summarise recap remind recommended suggested said told
        gave provided discussed talked""",
    Cue.REFERS_BACK: """it its that this those these they them their he him his she her hers there
        one ones same another instead too also again else yes yeah sure please""",
}
_CUES_OF_WORD: dict[str, int] = {}
for _cue, _words in _MARKERS.items():
    for _word in _words.split():
        _CUES_OF_WORD[_word] = _CUES_OF_WORD.get(_word, 0) | _cue


def of_words(lower_words: Set[str]) -> int:
    cues = 0
    for word in _CUES_OF_WORD.keys() & lower_words:
        cues |= _CUES_OF_WORD[word]
    return cues


def tells_time(lower_word: str) -> bool:
    return bool(_CUES_OF_WORD.get(lower_word, 0) & Cue.TIME)
