from django.db.models import QuerySet

from longmemory.core.http import fields
from longmemory.core.http.filters import FieldFilter
from longmemory.tenants.models import KEY_ID
from memories.models import NOTE_ID, Operation, Version
from stores.filters import AgeFilters
from stores.models import TASK_ID


class VersionFilters(AgeFilters):
    memory_id = FieldFilter("note_id", reader=fields.Id(NOTE_ID), help_text="Only of this note.")
    operation = FieldFilter(
        reader=fields.Choice(Operation.values),
        help_text="Only `created`, `modified` or `deleted`.",
    )
    api_key_id = FieldFilter("created_by", reader=fields.Id(KEY_ID), help_text="Only by this key.")
    task_id = FieldFilter("created_by", reader=fields.Id(TASK_ID), help_text="Only in this task.")
    session_id = FieldFilter(
        "created_by", reader=fields.Id(TASK_ID), help_text="Anthropic's name for `task_id`."
    )
    service_account_id = FieldFilter(
        reader=fields.Text(),
        method="by_nobody",
        help_text="For Anthropic's SDK. No version here is by a service account.",
    )

    def by_nobody(self, versions: QuerySet[Version], name: str, value: str) -> QuerySet[Version]:
        return versions.none()
