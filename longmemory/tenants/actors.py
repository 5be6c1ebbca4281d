from dataclasses import dataclass

from longmemory.core.errors import Forbidden

# Local mode has no keys and commands have no login, so each writes under one built-in id.
LOCAL_KEY_ID = "apikey_" + "0" * 32
OPERATOR_ID = "user_" + "0" * 32


@dataclass(frozen=True)
class Actor:
    """Who acts, and in which tenant. The id is a key's, a task's or a person's."""

    tenant_id: int
    id: str
    read_only: bool = False
    may_log_searches: bool = True  # False once the tenant's log is known to be off.

    def check_may_write(self) -> None:
        if self.read_only:
            raise Forbidden("This key is read-only.")


def operator(tenant_id: int) -> Actor:
    return Actor(tenant_id, OPERATOR_ID)
