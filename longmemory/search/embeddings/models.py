from django.db import models

from longmemory.core import columns
from longmemory.index.models import Scope


class Profile(models.Model):
    """A model, as measured on the probe texts. Vectors of two profiles are never compared."""

    id = models.BigIntegerField(primary_key=True)  # Random, so that no cache takes it for another.
    name = models.TextField(unique=True)  # The model's name and prefixes.
    first_probe = models.BinaryField()  # This and the centres are float32 vectors.
    text_centre = models.BinaryField()
    query_centre = models.BinaryField()
    spread = models.FloatField()  # The standard deviation of unrelated texts' cosines.
    trust = columns.JsonText()  # How well it reads each script besides English, from 0 to 1.
    confirmed_at = models.DateTimeField()


class Progress(models.Model):
    """A scope's entries before `next_serial` have been through that profile's model."""

    scope = models.OneToOneField(Scope, models.CASCADE, primary_key=True, related_name="embedded")
    profile = models.BigIntegerField()
    next_serial = models.BigIntegerField()


class Embedding(models.Model):
    """An entry's vector, a byte a dimension. The index deletes it with the entry."""

    id = models.BigAutoField(primary_key=True)  # The entry's.
    vector = models.BinaryField()


class Lease(models.Model):
    """The one row names the node that runs the job."""

    node = models.TextField()
    expires_at = models.DateTimeField()
