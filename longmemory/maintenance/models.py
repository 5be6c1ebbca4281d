from django.db import models


class IndexBuild(models.Model):
    """What built the search index. There is one row."""

    built_by = models.TextField()
    complete = models.BooleanField()
