from django.apps import AppConfig


class DreamsConfig(AppConfig):
    name = "memories.dreams"

    def ready(self) -> None:
        from longmemory.core import erasures
        from longmemory.maintenance import registry
        from memories.dreams import erasing, running

        registry.chores[running.run_dreams] = 0.5
        erasures.listeners.append(erasing.mark_copies)
        registry.deletions.append(erasing.pending_deletions)
