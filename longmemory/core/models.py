from django.db import models


class ScrubRequest(models.Model):
    """A row here says that SQLite's files may still hold text that has been erased."""
