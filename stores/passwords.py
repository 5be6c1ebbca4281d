"""Secrets that notes must not hold. They are found inside text, so a hash would not do."""

import base64
import unicodedata
from collections.abc import Iterable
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


def save_password(*, actor: Actor, name: str, value: str) -> SavedPassword:
    if value in name:
        raise Invalid("name: Is shown in lists, so it must not hold the password.")
    encrypted = cipher(settings.SECRET_KEY).encrypt(composed(value).encode()).decode()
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


def refuse_passwords(tenant_id: int, texts: Iterable[str]) -> None:
    if passwords := saved_values(tenant_id):
        for text in map(composed, texts):
            if any(password in text for password in passwords):
                raise Refused("This note contains a saved password. Remove it and try again.")


def saved_values(tenant_id: int) -> list[str]:
    statement = "SELECT public_id, encrypted FROM stores_savedpassword WHERE tenant_id = %s"
    return [decrypt(*row, settings.SECRET_KEY) for row in sql.rows(statement, [tenant_id])]


@lru_cache(maxsize=4 * MAX_SAVED)
def decrypt(public_id: str, encrypted: str, secret_key: str) -> str:
    try:
        return cipher(secret_key).decrypt(encrypted).decode()
    except InvalidToken:
        raise Unavailable(
            f"Notes can't be checked for the saved password {public_id}, which was encrypted under "
            "another LM_SECRET_KEY. Bring that key back, or delete the password and save it again."
        ) from None


def cipher(secret_key: str) -> Fernet:
    key = salted_hmac("saved passwords", "key", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def composed(text: str) -> str:
    """One spelling for accents, since a path is normalised before it is checked."""
    return unicodedata.normalize("NFC", text)
