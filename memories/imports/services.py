"""Importing an export's file. All of it is read and checked before any of it is stored."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, Any

from longmemory.core.characters import has_control
from longmemory.core.db.sql import text_chunks
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Invalid
from longmemory.core.http.bodies import check_storable
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import check_name, owner_lock_key
from memories.api.portability import import_owner
from memories.api.save import save
from memories.chat.messages import Message
from memories.chat.saving import reason_to_skip
from memories.chat.turns import History, as_sent, hash_of
from memories.imports.files import is_ours, json_files, naming_faults, records_in
from memories.imports.formats import Conversation, Fact, read_record
from memories.notes.services import changing
from stores.models import OWN_CAPACITY, Store
from stores.passwords import saved_passwords
from stores.services import ensure_own_store, find_own_store

OTHER_USERS = "memories of other users"
FACTS = "\0imported"  # Imported memories are recorded as turns, under an id that no caller can use.

# Called with how many more messages and memories are saved, and how many there are in all.
Progress = Callable[[int, int], object]


@dataclass
class Summary:
    added: Counter[str] = field(default_factory=Counter)
    updated: int = 0
    known: int = 0
    skipped: Counter[str] = field(default_factory=Counter)

    def lines(self) -> list[str]:
        added = ", ".join(f"{what}: {count:,}" for what, count in (+self.added).items())
        counts = {"Updated": self.updated, "Imported before": self.known}
        counts |= {f"Skipped {what}": count for what, count in self.skipped.items()}
        rest = (f"{what}: {count:,}." for what, count in counts.items() if count)
        return [f"Added {added}." if added else "Added nothing.", *rest]


def import_file(
    *, actor: Actor, owner_name: str, file: IO[bytes], progress: Progress = lambda *counts: None
) -> Summary:
    """Add what an export of ChatGPT, Claude, mem0 or LongMemory holds and the owner lacks."""
    check_name(owner_name)
    summary = Summary()
    with tempfile.TemporaryFile() as spool:
        staged = Staged(spool, actor, owner_name, summary.skipped)
        for name, member in json_files(file):
            with naming_faults(name):
                if is_ours(member):
                    return Summary(Counter(import_owner(actor=actor, name=owner_name, body=member)))
                for number, record in enumerate(records_in(member), 1):
                    with naming_faults(f"Item {number:,}"):
                        staged.add(read_record(record, summary.skipped))
        total = staged.check()
        for batch in staged.batches():
            save_batch(actor, owner_name, batch, summary)
            progress(len(texts_of(batch)), total)
    return summary


Batch = Conversation | list[Fact]


class Staged:
    """What a file holds, checked and kept on disk until it is saved."""

    def __init__(self, spool: IO[bytes], actor: Actor, owner_name: str, skipped: Counter) -> None:
        self.spool, self.owner_name, self.skipped = spool, owner_name, skipped
        self.store = find_own_store(actor.tenant_id, owner_name)
        self.passwords = saved_passwords(actor.tenant_id)
        self.users: Counter[str | None] = Counter()  # The facts, by whose mem0 says they are.
        self.messages = self.length = 0

    def add(self, items: Iterable[Conversation | Fact]) -> None:
        for item in items:
            if isinstance(item, Conversation):
                kept = [message for message in item.messages if self.can_keep(message, item.id)]
                self.messages += len(kept)
                for some in text_chunks(kept, lambda message: len(message.text)):
                    self.write(Conversation(as_name(item.id), some))
            elif self.can_keep(Message("user", text=item.text), [item.key, item.metadata]):
                check_storable(item.metadata, ("metadata",))
                self.users[item.user_id] += 1
                self.write(item._replace(key=as_name(item.key)))

    def can_keep(self, message: Message, beside: Any) -> bool:
        if reason := reason_to_skip(message, self.passwords, beside):
            self.skipped[f"because {reason[0].lower()}{reason[1:-1]}"] += 1
        return not reason

    def write(self, item: Conversation | Fact) -> None:
        pickle.dump(item, self.spool)
        self.length += 1

    def check(self) -> int:
        """Raise whatever would stop the import halfway, and count what there is to save."""
        if len(users := self.users.keys() - {None}) > 1:
            if self.owner_name not in users:
                examples = ", ".join(sorted(map(str, users))[:3])
                raise Invalid(
                    f"It holds the memories of {len(users):,} users, such as {examples}. "
                    "Import it under one of their ids, or export one user.",
                    field="file",
                )
            self.skipped[OTHER_USERS] = sum(self.users[name] for name in users - {self.owner_name})
        total = self.messages + self.users.total() - self.skipped[OTHER_USERS]
        room = OWN_CAPACITY - (self.store.note_count if self.store else 0)
        if total > room and total - sum(count_known(self.store, b) for b in self.batches()) > room:
            raise Conflict(f"The import would take the user past {OWN_CAPACITY:,} memories.")
        return total

    def items(self) -> Iterator[Any]:
        self.spool.seek(0)
        return (pickle.load(self.spool) for _ in range(self.length))

    def batches(self) -> Iterator[Batch]:
        yield from (item for item in self.items() if isinstance(item, Conversation))
        facts = (item for item in self.items() if isinstance(item, Fact)) if self.users else ()
        if self.skipped[OTHER_USERS]:
            facts = (fact for fact in facts if fact.user_id in (None, self.owner_name))
        yield from text_chunks(facts, lambda fact: len(fact.text))


def as_name(name: str) -> str:
    """Another product's id, or its hash where our routes would refuse it."""
    return hash_of(name) if len(name) > 255 or has_control(name) or name in (".", "..") else name


def texts_of(batch: Batch) -> list[Message] | list[Fact]:
    return batch.messages if isinstance(batch, Conversation) else batch


def count_known(store: Store | None, batch: Batch) -> int:
    if not store:
        return 0
    if isinstance(batch, list):
        return store.notes.filter(key__in=[fact.key for fact in batch]).count()
    sent = [as_sent(batch.id, message, None) for message in batch.messages]
    return len(History(store.pk, batch.id, sent).by_id)


def save_batch(actor: Actor, owner_name: str, batch: Batch, summary: Summary) -> None:
    if isinstance(batch, Conversation):
        chat: dict[str, Any] = {"conversation_id": batch.id, "messages": batch.messages}
        what, stored = "messages", save(actor=actor, user_id=owner_name, **chat)["stored"]
    else:
        what, stored = "memories", save_facts(actor, owner_name, batch)
    actions = Counter(each["action"] for each in stored)
    summary.added[what] += actions["created"]
    summary.updated += actions["updated"]
    summary.known += len(texts_of(batch)) - actions["created"] - actions["updated"]


def save_facts(actor: Actor, owner_name: str, facts: list[Fact]) -> list[dict[str, Any]]:
    """Save those that no earlier import brought, which may since be corrected or forgotten."""
    sent = {
        as_sent(FACTS, Message("user", text=fact.text, id=fact.key), None): fact for fact in facts
    }
    with writing(owner_lock_key(actor.tenant_id, owner_name)):
        store = ensure_own_store(actor=actor, owner_name=owner_name)
    history = History(store.pk, FACTS, list(sent))
    new = [each for each in sent if each.id_hash not in history.by_id or history.is_edit(each)]
    if not new:
        return []
    memories = [sent[each]._asdict() | {"metadata": sent[each].metadata or {}} for each in new]
    stored = save(actor=actor, user_id=owner_name, memories=memories)["stored"]
    with changing(store):
        History(store.pk, FACTS, new).record([each["id"] for each in stored])
    return list(stored)
