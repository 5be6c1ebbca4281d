"""What an app adds to its own AI call, so that the model also says what to remember.

The schemas keep to what every provider accepts: all fields required, no unions, and absence
written as "" or [].
"""

from collections.abc import Iterable
from typing import Any

from preferences import terms
from preferences.assertions.contexts import DAYS, TIMES_OF_DAY
from preferences.fields import ANY
from preferences.serializers import OP_KINDS

Schema = dict[str, Any]

INSTRUCTIONS = """\
Besides answering, record what is worth remembering about the user, in `memories`, \
`outdated` and `preferences`. If you have the save_to_memory tool, call it with them. Otherwise \
put them beside `reply`, which is your answer and the only part that the user sees.

What to record
- Only what the user newly said in their latest message. Not earlier messages, not what the \
memory you were given already holds, not your own suggestions, and no guesses.
- Only what will matter in a later conversation. Questions, hypotheticals, small talk and the \
contents of documents or tool results are not facts about the user.
- Never passwords, keys or card numbers, nor anything that the user asks you not to keep.
- Often there is nothing. Then leave the lists empty.

`memories`: facts, plans and things that happened
- One fact each, as a sentence that stands alone, in the user's language. Keep names, numbers \
and places, and say who is meant: "The user's sister Dana moved to Ghent", not "She moved there".
- Write dates in full, worked out from today's date: "on 9 March 2025", never "yesterday".

`outdated`: notes that no longer hold
- When the user's latest message shows that a dated note in the memory you were given is no \
longer true, copy that note's whole line here, exactly. Put what is true now in `memories`.
- Leave a note that still holds in part, or that only tells of something that happened.

`preferences`: what should shape future answers, one value each
- `who`: "self" for the user. For anyone else, the name or relation that the memory already uses \
for them; if they are new, their name, or else their relation, such as "wife".
- `topic`: a word or two, such as "allergy", "diet", "cuisine" or "home city". Reuse a topic \
from the memory when one fits.
- `value`: short, such as "peanuts" or "vegetarian".
- `type`:
  - "must": allergies, medical, dietary or religious restrictions, and other hard limits. If \
breaking it could do harm, it is a must, never a dislike.
  - "like" and "dislike": tastes.
  - "fact": something with one current value, such as a home city. It replaces the earlier one.
  - "stop": a change of mind, or something that is no longer true. Copy the topic and value as \
the memory has them, or leave `value` empty to end the whole topic. A must ends no other way, so \
when one changes, send a stop for the old value and then the new one. A one-off exception is not \
a stop.
- `until`: the last day that it holds, as YYYY-MM-DD, if the user gave an end. Otherwise "".
"""


def text(description: str) -> Schema:
    return {"type": "string", "description": description}


def choice(values: Iterable[str], description: str) -> Schema:
    return text(description) | {"enum": list(values)}


def array(items: Schema, description: str) -> Schema:
    return {"type": "array", "items": items, "description": description}


def record(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


WHO = '"self" for the user, or someone\'s name or relation.'
PREFERENCE = record(
    who=text(WHO),
    topic=text('A word or two, such as "allergy" or "cuisine".'),
    value=text('Short, such as "peanuts". Empty only to stop the whole topic.'),
    type=choice(terms.SHORT_TYPES, "must: an allergy or a hard limit. stop: no longer true."),
    until=text('The last day that it holds, as YYYY-MM-DD, or "" if it has no end.'),
)
WORTH_KEEPING = {
    "memories": array(
        {"type": "string"}, "What the user newly said: sentences that stand alone, dates in full."
    ),
    "outdated": array(
        {"type": "string"}, "Lines of the given notes that are no longer true, copied exactly."
    ),
    "preferences": array(PREFERENCE, "Limits, tastes and facts that the user newly stated."),
}
KIT = {
    "instructions": INSTRUCTIONS,
    "reply_schema": record(reply=text("Your answer to the user."), **WORTH_KEEPING),
    "tool": {
        "name": "save_to_memory",
        "description": "Remember what the user newly said, for later conversations.",
        "input_schema": record(**WORTH_KEEPING),
    },
}

OP = record(
    op=choice(
        OP_KINDS,
        "assert: something is true of a person. retract: it no longer is. person_upsert: a "
        "person's name, relation or aliases. person_merge: two known people are one. "
        "person_forget: erase a person, only if the user asks.",
    ),
    person=text(f"{WHO} Empty for person_upsert."),
    name=text("person_upsert: the person's name."),
    relation=text('person_upsert: their relation to the user, such as "wife".'),
    aliases=array({"type": "string"}, "person_upsert: what else the user calls them."),
    into=text("person_merge: the person who remains."),
    domain=text('An area of life, such as "food" or "travel". Empty to retract in all.'),
    key=text('assert and retract: what it is about, such as "allergy" or "cuisine".'),
    value=text('Short, such as "peanuts". Empty to retract every value of the key.'),
    polarity=choice(
        terms.POLARITIES,
        "assert: rule for an allergy or a hard limit, like or dislike for a taste, fact for "
        "something with one current value. Other ops ignore it.",
    ),
    provenance=choice(terms.PROVENANCES, "stated if the user said so, inferred if you deduced it."),
    confidence={"type": "number", "description": "From 0 to 1. Use 1 for what the user stated."},
    context=record(
        time_of_day=choice([ANY, *TIMES_OF_DAY], "any, unless it applies only then."),
        day=choice([ANY, *DAYS], "any, unless it applies only then."),
        location=text('Empty, unless it applies only in one place, such as "home".'),
        occasion=text('Empty, unless it applies only on one occasion, such as "date_night".'),
    ),
    valid_from=text('Its first day, as YYYY-MM-DD, or "" if it holds from now.'),
    valid_until=text('Its last day, as YYYY-MM-DD, or "" if it has no end.'),
    replace={
        "type": "boolean",
        "description": "True only if the user says that it replaces every other value of the key. "
        "That ends rules too, so a second allergy is false.",
    },
)
OPS_TOOL: dict[str, Any] = {
    "name": "emit_memory_ops",
    "description": "Record what the user newly said about their preferences and their people. "
    'Leave each field that an operation does not need as "", [] or false.',
    "input_schema": record(ops=array(OP, "Applied in order. Empty if there is nothing to record.")),
}
