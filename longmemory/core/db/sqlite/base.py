"""Django's SQLite backend, with every write under the writer's lock.

Our services take the lock in `writing`. Django's own code, such as `createsuperuser`,
`clearsessions` and migrations, knows only transactions and single statements.
"""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from django.db.backends.sqlite3 import base, features

from longmemory.core.db.locks import writer_lock

WRITES = ("INSERT", "UPDATE", "DELETE")


class DatabaseFeatures(features.DatabaseFeatures):
    @property
    def can_return_columns_from_insert(self) -> bool:  # type: ignore[override]
        """A lone INSERT ... RETURNING would commit when its row is fetched, after the lock."""
        return self.connection.in_atomic_block


class DatabaseWrapper(base.DatabaseWrapper):
    features_class = DatabaseFeatures

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.transaction_lock = ExitStack()
        self.execute_wrappers.append(self.lock_lone_write)

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """`atomic` turns it off to begin, and on again after it commits or rolls back."""
        self.transaction_lock.close()
        with ExitStack() as lock:
            if not autocommit:
                lock.enter_context(writer_lock(self.settings_dict["NAME"]))
            super().set_autocommit(autocommit, *args, **kwargs)
            self.transaction_lock.push(lock.pop_all())

    def close(self) -> None:
        with self.transaction_lock:
            super().close()

    def lock_lone_write(self, execute: Callable[..., Any], sql: str, *args: Any) -> Any:
        if self.in_atomic_block or not sql.startswith(WRITES):
            return execute(sql, *args)
        with writer_lock(self.settings_dict["NAME"]):
            return execute(sql, *args)
