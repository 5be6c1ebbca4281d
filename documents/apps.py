from django.apps import AppConfig


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        from documents import maintenance
        from documents.models import Document, Passage
        from longmemory.maintenance import registry
        from stores.passwords import register_texts

        registry.sources.append(maintenance.indexed_collections)
        registry.chores[maintenance.sweep_documents] = 3
        texts = ["name", "metadata", "collection__name"]
        register_texts("documents", Document, "collection__tenant", texts)
        tenant = "document__collection__tenant"
        register_texts("documents", Passage, tenant, ["heading", "text"], key="document")
