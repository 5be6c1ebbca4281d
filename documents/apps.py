from django.apps import AppConfig


class DocumentsConfig(AppConfig):
    name = "documents"

    def ready(self) -> None:
        from documents import maintenance, removal
        from documents.models import Collection, Document, Passage
        from longmemory.maintenance import registry
        from longmemory.search.embeddings.texts import TextSource, sources
        from stores.texts import register_texts

        registry.sources.append(maintenance.indexed_collections)
        registry.deletions.append(removal.pending_deletions)
        sources.append(TextSource(Collection.objects.all(), maintenance.texts_to_embed))
        texts = ["name", "metadata", "collection__name"]
        register_texts("documents", Document, "collection__tenant", texts)
        tenant = "document__collection__tenant"
        register_texts("documents", Passage, tenant, ["heading", "text"], key="document")
