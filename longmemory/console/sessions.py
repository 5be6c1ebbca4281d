from django.contrib.sessions.backends import db

from longmemory.core.db.transactions import writing


class SessionStore(db.SessionStore):
    """Sessions whose writes queue with all the others."""

    def save(self, must_create: bool = False) -> None:
        with writing():
            super().save(must_create)

    def delete(self, session_key: str | None = None) -> None:
        with writing():
            super().delete(session_key)
