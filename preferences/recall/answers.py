"""The recall call, for its route and for MCP."""

import time
from itertools import filterfalse
from typing import Any

from longmemory.core import clock, prompt
from longmemory.core.db.transactions import reading
from longmemory.tenants.actors import Actor
from longmemory.tenants.owners import find_owner_id
from preferences.assertions import contexts
from preferences.people.names import SELF
from preferences.recall.reading import recall
from stores.passwords import saved_passwords


def answer_recall(*, actor: Actor, request: dict[str, Any]) -> dict[str, Any]:
    """Recall as `RecallRequest` validated, and answer as `RecallResponse`."""
    started = time.perf_counter()
    at = clock.as_of(request.get("at"), request.get("timezone"))
    with reading():
        found = recall(
            owner_id=find_owner_id(actor.tenant_id, request["user_id"]),
            at=at,
            persons=request.get("persons") or [SELF],
            domains=request.get("domains"),
            location=request.get("location"),
            occasion=request.get("occasion"),
            max_per_person=request["max_per_person"],
            token_budget=request["token_budget"],
        )
    passwords = saved_passwords(actor.tenant_id)
    rules, others = (
        list(filterfalse(passwords.found_in, lines))
        for lines in (found.rule_lines, found.other_lines)
    )
    withheld = len(found.rule_lines) + len(found.other_lines) - len(rules) - len(others)
    block, cut = prompt.fit_lines(
        found.heading, rules, others, token_budget=request["token_budget"]
    )
    return {
        "persons": found.persons,
        "unresolved": found.unresolved,
        "context_block": block,
        "omitted": found.omitted + withheld + cut,
        "at": clock.stamp(at).replace(".000Z", "Z"),
        "time_of_day": contexts.time_of_day(at),
        "day": contexts.day(at),
        "elapsed_ms": round((time.perf_counter() - started) * 1000, 2),
    }
