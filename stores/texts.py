"""Where the apps keep users' text, so that all that holds a password can be counted."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Model

from longmemory.core.db.transactions import reading
from stores.models import SavedPassword
from stores.passwords import Passwords, value_of


class TextTable(NamedTuple):
    kind: str
    model: type[Model]
    tenant: str
    fields: Sequence[str]
    key: str


text_tables: list[TextTable] = []


def register_texts(
    kind: str, model: type[Model], tenant: str, fields: Sequence[str], key: str = "pk"
) -> None:
    """Say, in `AppConfig.ready()`, where an app keeps users' text.

    `tenant` is the lookup from a row to its tenant. Rows with one `key` count as one of the `kind`.
    """
    text_tables.append(TextTable(kind, model, tenant, fields, key))


@reading()  # On PostgreSQL, rows stream only inside a transaction.
def count_holders(password: SavedPassword) -> dict[str, int]:
    """How many stored things of each kind hold a password. It reads all of the tenant's text."""
    wanted = Passwords([value_of(password)])
    holders: dict[str, set[object]] = {table.kind: set() for table in text_tables}
    for table in text_tables:
        rows = table.model._default_manager.filter(**{table.tenant: password.tenant_id}).order_by()
        for key, *texts in rows.values_list(table.key, *table.fields).iterator(200):
            if wanted.found_in(texts):
                holders[table.kind].add(key)
    return {kind: len(keys) for kind, keys in holders.items()}
