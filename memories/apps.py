from django.apps import AppConfig

DAY = 24 * 3600


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from longmemory.maintenance import registry
        from memories import maintenance

        registry.sources.append(maintenance.indexed_stores)
        registry.chores[maintenance.apply_retention] = DAY
        registry.checks["The table of notes"] = maintenance.note_faults
