from django.apps import AppConfig
from django.conf import settings


class EmbeddingsConfig(AppConfig):
    name = "longmemory.search.embeddings"

    def ready(self) -> None:
        from longmemory.core import metrics
        from longmemory.maintenance import registry
        from longmemory.search.embeddings import backlog, client, job, queries, verification
        from longmemory.server import startup

        registry.checks["The table of embeddings"] = verification.faults
        if settings.CONFIG.embeddings_url:
            registry.chores[job.embed_texts] = 0.25
            startup.before_fork.append(client.connection_pool)
            startup.worker_chores[queries.retry_embeddings_service] = 1
            meaning = "Passages of memories and documents that are not yet embedded."
            metrics.register_pending("embeddings", meaning, backlog.count_pending)
