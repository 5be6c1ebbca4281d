"""Who said a line: the role and name of a message, or the `Name:` that a text starts with."""

from typing import NamedTuple

import regex

USER_NAMES = {"user", "human", "me", "用户"}
ASSISTANT_NAMES = {"assistant", "ai", "bot", "chatbot", "助手", "助理"}

_PREFIX = regex.compile(r"(\p{L}[\p{L}\p{M}\d.'_-]{0,24}(?: \p{Lu}[\p{L}.'-]{0,24}){0,2})(?:: |：)")


class Origin(NamedTuple):
    """What a memory's row says about its text. A plain memory leaves all of it empty."""

    role: str = ""
    speaker: str = ""
    conversation: str = ""
    is_keyed: bool = False

    @property
    def name(self) -> str:
        """What a message's line starts with in a prompt."""
        return self.speaker or self.role.capitalize()


def named_speaker(text: str) -> tuple[str, int]:
    """The name in `Name: text` and where the rest starts, or an empty name and zero."""
    match = _PREFIX.match(text)
    return (match[1], match.end()) if match else ("", 0)


def is_chat_line(text: str, origin: Origin) -> bool:
    return bool(origin.role or named_speaker(text)[0])


def merges_with_copies(text: str, origin: Origin) -> bool:
    """Whether search shows this memory and others with the same text as one result."""
    return not (origin.is_keyed or is_chat_line(text, origin))
