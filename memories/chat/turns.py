"""A conversation's record of what was sent, by which resent history is known."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from hashlib import blake2b
from itertools import chain
from typing import Any, NamedTuple

import orjson
from django.db.models import Max

from longmemory.core import clock
from longmemory.core.db import sql
from memories.chat import overlap
from memories.chat.messages import Message
from memories.chat.overlap import ONE_EXCHANGE
from memories.models import Note, Turn
from memories.notes.retries import RETRY_WINDOW

# A text's hash is short, so that it confirms a guess at forgotten words poorly. A collision
# matters only between neighbours in one conversation.
TEXT_HASH_BYTES = 4
ID_HASH_BYTES = 12
ANSWER_CHARS = 40  # A shorter line that asks nothing may answer one question after another.
QUESTION_MARK = re.compile("[?？؟]")
COLUMNS = "id, text_hash, id_hash, occurred_at, created_at, note_id, previous_id"


class Sent(NamedTuple):
    """A message as a turn records it."""

    text_hash: str
    id_hash: str | None
    occurred_at: datetime | None


class Row(NamedTuple):
    id: int
    text_hash: str
    id_hash: str | None
    occurred_at: datetime | None
    created_at: datetime
    note_id: str
    previous_id: str | None


def hash_of(*parts: str | None, size: int = ID_HASH_BYTES) -> str:
    return blake2b(orjson.dumps(parts), digest_size=size).hexdigest()


def as_sent(conversation_id: str | None, message: Message, occurred_at: datetime | None) -> Sent:
    text_hash = hash_of(conversation_id, *message[:3], size=TEXT_HASH_BYTES)
    # Outside a conversation an id such as "1" is not unique, so there the text must match too.
    id_hash = hash_of(conversation_id or text_hash, message.role, message.id)
    return Sent(text_hash, id_hash if message.id else None, occurred_at)


class History:
    """The turns of one conversation that bear on a call. Calls that name none share one."""

    def __init__(self, store_id: int, conversation_id: str | None, sent: Sequence[Sent]) -> None:
        self.store_id, self.conversation_id, self.sent = store_id, conversation_id, sent
        self.conversation_hash = hash_of(conversation_id)
        self.last = self.last_turn()
        self.by_text = self.grouped("text_hash", {each.text_hash for each in sent})
        self.by_id = self.grouped("id_hash", {each.id_hash for each in sent if each.id_hash})

    def last_turn(self) -> Row | None:
        last = sql.row(
            f"SELECT {COLUMNS} FROM memories_turn WHERE store_id = %s AND conversation_hash = %s"
            " ORDER BY id DESC LIMIT 1",
            [self.store_id, self.conversation_hash],
        )
        return as_row(last) if last else None

    def is_current(self, store_id: int) -> bool:
        """Whether nothing was recorded since it was read."""
        return store_id == self.store_id and self.last == self.last_turn()

    def grouped(self, column: str, hashes: set[str]) -> dict[str | None, list[Row]]:
        """The turns with these hashes, oldest first."""
        groups = defaultdict(list)
        for some in sql.chunks(hashes if self.last else ()):
            # The conversation is compared here, or SQLite would walk all of it by that index.
            for conversation_hash, *row in sql.rows(
                f"SELECT conversation_hash, {COLUMNS} FROM memories_turn"
                f" WHERE store_id = %s AND {column} IN ({sql.marks(some)})",
                [self.store_id, *some],
            ):
                if conversation_hash == self.conversation_hash:
                    turn = as_row(row)
                    groups[getattr(turn, column)].append(turn)
        return {value: sorted(turns) for value, turns in groups.items()}

    @cached_property
    def resent(self) -> list[str | None]:
        """For each sent message, the id of the note that it was saved as, if any."""
        if not self.by_text and not self.by_id:
            return [None] * len(self.sent)
        rows = {each: self.candidates(each) for each in set(self.sent)}
        times = {row.occurred_at for each in rows if each.occurred_at for row in rows[each]}
        last_at = self.last_turns(times - {None})
        stored = {each: [self.stored(each, row) for row in rows[each]] for each in rows}
        candidates = []
        for each in self.sent:
            lines = stored[each]
            if last := last_at.pop(each.occurred_at, None):  # The call's first line at that time.
                lines = [ln._replace(is_certain=True) if ln.order == last else ln for ln in lines]
            candidates.append(lines)
        return [line and line.note for line in overlap.match(candidates)]

    def candidates(self, sent: Sent) -> Sequence[Row]:
        if sent.id_hash in self.by_id:
            return self.by_id[sent.id_hash]
        rows = self.by_text.get(sent.text_hash, [])
        return overlap.bounded([row for row in rows if self.could_be(sent, row)])

    def could_be(self, sent: Sent, row: Row) -> bool:
        if sent.id_hash and row.id_hash:
            return False
        if sent.occurred_at and row.occurred_at:
            return sent.occurred_at == row.occurred_at
        # With no conversation, a short call is a retry only as long as a memory would be.
        is_history = self.conversation_id or len(self.sent) > ONE_EXCHANGE
        return bool(is_history) or row.created_at >= clock.now() - RETRY_WINDOW

    def stored(self, sent: Sent, row: Row) -> overlap.Stored:
        assert self.last
        is_whole = bool(self.conversation_id) and len(self.sent) > ONE_EXCHANGE
        return overlap.Stored(
            row.id,
            row.note_id,
            row.previous_id,
            is_last=row.id == self.last.id,
            is_first=(is_whole and row.previous_id is None) or self.gets_new_reply(row),
            is_certain=sent.id_hash in self.by_id,
        )

    def gets_new_reply(self, row: Row) -> bool:
        """Whether the call is the last exchange with its reply regenerated, and not the next."""
        assert self.last
        if len(self.sent) != ONE_EXCHANGE or row.note_id != self.last.previous_id:
            return False
        notes = Note.objects.filter(public_id__in=[row.note_id, self.last.note_id])
        by_id = {note.public_id: note for note in notes.only("public_id", "role", "content")}
        asked, reply = by_id.get(row.note_id), by_id.get(self.last.note_id)
        if not asked:  # It was forgotten, and must not come back.
            return True
        if self.last.created_at < clock.now() - RETRY_WINDOW:
            return False
        if row.previous_id is None and not (reply and QUESTION_MARK.search(reply.content)):
            return True
        is_request = len(asked.content) > ANSWER_CHARS or QUESTION_MARK.search(asked.content)
        return asked.role == "user" and bool(is_request)

    def last_turns(self, times: set[datetime | None]) -> dict[datetime | None, int]:
        """The id of the conversation's last turn at each of these times."""
        last: dict[datetime | None, int] = {}
        for some in sql.chunks(times):
            turns = Turn.objects.filter(store=self.store_id, occurred_at__in=some)
            latest = turns.values_list("conversation_hash", "occurred_at").annotate(Max("id"))
            last |= {time: id_ for of, time, id_ in latest if of == self.conversation_hash}
        return last

    def is_edit(self, sent: Sent) -> bool:
        """Whether a known id comes with another text than it last did."""
        rows = self.by_id.get(sent.id_hash)
        return bool(rows and rows[-1].text_hash != sent.text_hash)

    def record(self, note_ids: Sequence[str]) -> None:
        """Record the call from where it departs from what is known, so that a retry fits whole."""
        known = list(chain(*self.by_text.values(), *self.by_id.values()))
        links = {(row.note_id, row.previous_id, row.text_hash) for row in known}
        opening = (row.previous_id for row in known if row.note_id == note_ids[0])
        before = [next(opening, self.last.note_id if self.last else None), *note_ids]
        turns: list[tuple[Any, ...]] = []
        for sent, note_id, previous_id in zip(self.sent, note_ids, before, strict=False):
            is_known = (note_id, previous_id, sent.text_hash) in links and not self.is_edit(sent)
            if turns or not is_known or (sent.id_hash and sent.id_hash not in self.by_id):
                turns.append((*sent[:2], sql.to_column(sent.occurred_at), note_id, previous_id))
        shared = (self.store_id, self.conversation_hash, sql.to_column(clock.now()))
        sql.execute_many(
            "INSERT INTO memories_turn (store_id, conversation_hash, created_at, text_hash,"
            " id_hash, occurred_at, note_id, previous_id) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)",
            [shared + turn for turn in turns],
        )


def as_row(values: Sequence) -> Row:
    id_, text_hash, id_hash, occurred_at, created_at, *notes = values
    occurred_at, created_at = (time and sql.from_column(time) for time in (occurred_at, created_at))
    return Row(id_, text_hash, id_hash, occurred_at, created_at, *notes)
