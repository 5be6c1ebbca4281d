from django.apps import AppConfig


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        from documents import maintenance
        from longmemory.maintenance import registry

        registry.sources.append(maintenance.indexed_collections)
        registry.chores[maintenance.sweep_documents] = 3
