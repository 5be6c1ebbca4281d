"""Secrets that no stored text may hold. They are found inside text, so a hash would not do."""

import base64
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from longmemory.core.db import sql
from longmemory.core.db.scrubbing import request_scrub
from longmemory.core.db.transactions import writing
from longmemory.core.errors import Conflict, Invalid, Refused, Unavailable
from longmemory.tenants.actors import Actor
from stores.models import SavedPassword

MAX_SAVED = 1000
MIN_LENGTH = 8


class Passwords:
    """Some passwords, to look for. False if there are none."""

    def __init__(self, values: Iterable[str]) -> None:
        self.values = {form for value in values for form in forms_of(value)}
        self.spaced = any(" " in value for value in self.values)

    def __bool__(self) -> bool:
        return bool(self.values)

    def found_in(self, data: object) -> bool:
        """Whether a text holds one. In lists and dicts, every key and value counts."""
        if not self.values:
            return False
        text = composed("\0".join(texts_in(data)))
        # A prompt line has its white space collapsed, which could put a password together.
        texts = (text, collapsed(text)) if self.spaced else (text,)
        return any(value in text for text in texts for value in self.values)

    def without_holders(self, texts: Mapping[int, str]) -> dict[int, str]:
        return {key: text for key, text in texts.items() if not self.found_in(text)}

    def refuse(self, data: object, *, what: str = "note", field: str = "") -> None:
        if self.found_in(data):
            message = f"This {what} contains a saved password. Remove it and try again."
            raise Refused(message, field=field)


def forms_of(value: str) -> list[str]:
    """White space at the ends is no part of a password. Release 0.1.0 let it make up the length."""
    long_enough = [form for form in (value.strip(), collapsed(value)) if len(form) >= MIN_LENGTH]
    return long_enough or ([value] if value.strip() else [])


def texts_in(data: object) -> Iterator[str]:
    pending = [data]
    while pending:
        match item := pending.pop():
            case str():
                yield item
            case int() | float():
                yield str(item)
            case Mapping():
                pending += [*item, *item.values()]
            case Iterable():
                pending += item


def composed(text: str) -> str:
    """One spelling for accents, since a path is normalised before it is checked."""
    return unicodedata.normalize("NFC", text)


def collapsed(text: str) -> str:
    return " ".join(text.split())


def refuse_passwords(tenant_id: int, data: object, *, what: str = "note", field: str = "") -> None:
    """The check of every write. `data` is a text, or any nesting of iterables and dicts."""
    saved_passwords(tenant_id).refuse(data, what=what, field=field)


def saved_passwords(tenant_id: int) -> Passwords:
    """Asks the database every time, so that a new password holds at once on every worker."""
    rows = sql.rows(
        "SELECT public_id, encrypted FROM stores_savedpassword WHERE tenant_id = %s", [tenant_id]
    )
    return decrypt_all(tuple(rows), settings.SECRET_KEY)


@lru_cache(maxsize=256)
def decrypt_all(rows: tuple[tuple[str, str], ...], secret_key: str) -> Passwords:
    return Passwords(decrypt(*row, secret_key) for row in rows)


def value_of(password: SavedPassword) -> str:
    """The secret itself, to find or redact what holds it. Never show it."""
    value = decrypt(password.public_id, password.encrypted, settings.SECRET_KEY)
    return next(iter(forms_of(value)), value)


def decrypt(public_id: str, encrypted: str, secret_key: str) -> str:
    try:
        return cipher(secret_key).decrypt(encrypted).decode()
    except InvalidToken:
        raise Unavailable(
            f"Text can't be checked for the saved password {public_id}, which was encrypted under "
            "another LM_SECRET_KEY. Bring that key back, or delete the password and save it again."
        ) from None


def cipher(secret_key: str) -> Fernet:
    key = salted_hmac("saved passwords", "key", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def save_password(*, actor: Actor, name: str, value: str) -> SavedPassword:
    value = composed(value.strip())
    if len(value) < MIN_LENGTH:
        message = f"Must have at least {MIN_LENGTH} characters, besides white space at its ends."
        raise Invalid(message, field="value")
    if Passwords([value]).found_in(name):
        raise Invalid("Is shown in lists, so it must not hold the password.", field="name")
    encrypted = cipher(settings.SECRET_KEY).encrypt(value.encode()).decode()
    with writing(f"passwords-of:{actor.tenant_id}"):
        if SavedPassword.objects.filter(tenant_id=actor.tenant_id).count() >= MAX_SAVED:
            raise Conflict(f"The workspace already keeps {MAX_SAVED:,} passwords. Delete one.")
        return SavedPassword.objects.create(
            tenant_id=actor.tenant_id, name=name, encrypted=encrypted
        )


def delete_password(*, actor: Actor, password: SavedPassword) -> None:
    with writing():
        SavedPassword.objects.filter(pk=password.pk).delete()
        request_scrub()
