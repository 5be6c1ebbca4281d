from django.apps import AppConfig

DAY = 24 * 3600


class MemoriesConfig(AppConfig):
    name = "memories"

    def ready(self) -> None:
        from longmemory.maintenance import registry
        from longmemory.search.embeddings import texts
        from memories import maintenance
        from memories.models import Note, Version
        from memories.notes import details, folders
        from stores.models import Store
        from stores.texts import register_texts

        registry.sources.append(maintenance.indexed_stores)
        registry.chores[maintenance.apply_retention] = DAY
        registry.checks["The table of notes"] = maintenance.note_faults
        registry.chores[folders.finish_changes] = 2
        texts.sources.append(texts.TextSource(Store.objects.all(), maintenance.texts_to_embed))
        register_texts("notes", Note, "store__tenant", details.USER_TEXTS)
        register_texts("versions", Version, "store__tenant", ["path", "content", "details"])
