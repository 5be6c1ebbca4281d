from longmemory.maintenance.deletion import REQUEST_SECONDS
from longmemory.maintenance.erasure import mark_for_deletion, purge

__all__ = ["REQUEST_SECONDS", "mark_for_deletion", "purge"]
