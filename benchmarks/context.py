"""Is the prompt right? Judges the `context` of a default search, as a model would read it.

needed, and direct, implicit and changed by kind of message: the share of the needed lines shown.
misled: of messages about a changed fact, the share that get its old value and not its new one.
stale: the share of contexts that show any outdated line without the one that holds now.
quiet: of messages that need no memory, the share that get no notes.
silenced: of messages that do need it, the share that get none.
"""

import re
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.harness import Client, load, mem0, serving
from training import corpus
from training.histories import among, as_user, short_chats

SHOWN_WORDS = 30  # A line counts as shown if its first so many words are.
BARE_CHARS = 12  # An answer this short counts only after its question.
CHATS_A_LIFE = 25

User = dict[str, Any]
Ask = Callable[[str], str]  # from a message to its context


def held_out_lives() -> list[User]:
    """The lives of the authors whom the classifiers never saw, among their small talk."""
    small_talk = [
        message.text
        for author, message in corpus.messages()
        if author in corpus.HELD_OUT and not message.needs_memory
    ]
    lives = [life for life in corpus.lives() if life.author in corpus.HELD_OUT]
    chats = (short_chats(small_talk, CHATS_A_LIFE, number) for number in range(len(lives)))
    return list(map(as_user, map(among, lives, chats)))


def served(client: Client, user: User) -> Ask:
    user_id = uuid.uuid4().hex
    client.save(user_id, user["messages"])
    body = {"user_id": user_id, "at": user.get("now", user["messages"][-1]["at"])}
    return lambda text: client.post("/v1/search", body | {"query": text})["context"]


def measure(users: Iterable[User], open_user: Callable[[User], Ask]) -> dict[str, float]:
    """Shares in per cent, and the mean `tokens` of the contexts that need memory."""
    shares: dict[str, list[float]] = defaultdict(list)
    for user in users:
        ask, patterns = open_user(user), line_patterns(user)
        for question in user["questions"]:
            for name, share in judge(question, ask(question["text"]), patterns, user).items():
                shares[name].append(share)
    scale = defaultdict(lambda: 100, tokens=1)
    return {name: round(scale[name] * mean(column), 1) for name, column in sorted(shares.items())}


def judge(
    question: dict[str, Any], context: str, patterns: dict[str, re.Pattern[str]], user: User
) -> dict[str, float]:
    needed, outdated, text = set(question["evidence"]), user.get("outdated", {}), words(context)
    if not needed:
        return {"quiet": not context}
    watched = {*needed, *outdated, *outdated.values()}
    shown = {line for line in watched if patterns[line].search(text)}
    missing = {current(line, outdated) for line in shown} - shown
    shares = dict.fromkeys(["needed", question["category"]], len(shown & needed) / len(needed))
    shares |= {"misled": bool(missing & needed)} if question["category"] == "changed" else {}
    return shares | {"stale": bool(missing), "silenced": not context, "tokens": len(context) / 4}


def line_patterns(user: User) -> dict[str, re.Pattern[str]]:
    patterns, before = {}, ""
    for message in user["messages"]:
        said = words(message["text"].split(": ", 1)[-1])
        asked = " ".join(before.split()[-4:]) + r" (\w+ ){0,8}" if len(said) <= BARE_CHARS else ""
        patterns[message["id"]] = re.compile(rf"\b{asked}{' '.join(said.split()[:SHOWN_WORDS])}\b")
        before = said
    return patterns


def words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def current(line: str, outdated: dict[str, str]) -> str:
    return current(outdated[line], outdated) if line in outdated else line


def run(data: Path) -> None:
    paths = sorted(data.glob("context/*.json.gz"))
    sets = {"held-out authors": held_out_lives()} | {
        p.name.partition(".")[0]: load(p) for p in paths
    }
    with serving() as server:
        for name, users in sets.items():
            for system, client in (("", Client(server.port)), (", mem0", mem0())):
                if client:
                    figures = measure(users, partial(served, client))
                    print(
                        f"{name + system:24}", *(f"{k} {v}" for k, v in figures.items()), sep="  "
                    )
