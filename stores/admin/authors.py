"""The names behind actors' ids."""

from collections.abc import Collection

from django.contrib.auth.models import User

from longmemory.console.access import actor_id
from longmemory.tenants.actors import LOCAL_KEY_ID, OPERATOR_ID
from longmemory.tenants.models import ApiKey
from stores.models import Task

BUILT_IN = {"": "The server", OPERATOR_ID: "Operator", LOCAL_KEY_ID: "Local API"}


def author_names(ids: Collection[str], tenant_ids: Collection[int]) -> dict[str, str]:
    keys = ApiKey.with_revoked.filter(public_id__in=ids, tenant__in=tenant_ids).exclude(name="")
    tasks = Task.objects.filter(public_id__in=ids, owner__tenant__in=tenant_ids)
    return {
        **{identifier: unnamed(identifier) for identifier in ids},
        **BUILT_IN,
        **{actor_id(member): member.username for member in User.objects.all()},
        **{key.public_id: f"Key “{key.name}”" for key in keys},
        **{
            task: f"{worker} (task …{task[-6:]})"
            for task, worker in tasks.values_list("public_id", "owner__name")
        },
    }


def unnamed(identifier: str) -> str:
    kind = {"apikey": "Key", "task": "Task"}.get(identifier.partition("_")[0], "Person")
    return f"{kind} …{identifier[-6:]}"
