from django.apps import AppConfig


class SearchLogConfig(AppConfig):
    name = "memories.searchlog"
    verbose_name = "Search log"

    def ready(self) -> None:
        from longmemory.core import erasures
        from longmemory.maintenance import registry
        from longmemory.server import startup
        from memories.searchlog import erasing, recording

        erasures.listeners.append(erasing.record_erasure)
        registry.deletions.append(erasing.pending_deletions)
        registry.chores[erasing.prune_search_log] = 10
        startup.worker_chores[recording.write_search_log] = 0.25
