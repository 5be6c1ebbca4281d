import secrets
from functools import cache
from hashlib import blake2b

from django.db import models

from longmemory.search.text.analysis import built_by
from longmemory.tenants.models import Tenant


@cache
def analysis_stamp() -> bytes:
    """Starts a scope's key, so that no server uses entries that another analysis built."""
    return blake2b(built_by().encode(), digest_size=4).digest()


def new_key() -> bytes:
    return analysis_stamp() + secrets.token_bytes(16)


class Scope(models.Model):
    """What is searched and counted together: a store, a knowledge base, an owner's events."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="+")
    key = models.BinaryField(default=new_key)  # without it, the scope's postings are noise
    revision = models.BigIntegerField(default=0)
    next_serial = models.BigIntegerField(default=0)
    entries = models.BigIntegerField(default=0)
    words = models.BigIntegerField(default=0)
    terms = models.BigIntegerField(default=0)
    # The serials last removed, newest first, as "7,5,". Cached copies catch up by them.
    removals = models.TextField(default="")


class Entry(models.Model):
    """One analysed passage. The blobs are described in `analysis` and `stored_terms`."""

    # The scope's id, then a serial number: a scope's entries lie together, in the order added.
    # Only an auto field is the row id in SQLite, which is what orders the table.
    id = models.BigAutoField(primary_key=True)
    scope = models.ForeignKey(Scope, models.CASCADE, related_name="+", db_index=False)
    ref = models.BigIntegerField()  # the id of the caller's row
    occurred_at = models.FloatField()  # in epoch seconds
    expires_at = models.FloatField(null=True)
    traits = models.BinaryField()
    terms = models.BinaryField()
    vector = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["scope", "ref"], name="entries_by_ref")]
