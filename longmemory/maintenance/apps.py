from django.apps import AppConfig


class MaintenanceConfig(AppConfig):
    name = "longmemory.maintenance"

    def ready(self) -> None:
        from longmemory.core import metrics
        from longmemory.core.db import schema
        from longmemory.maintenance import erasure, housekeeping, registry, upgrading

        registry.deletions.append(erasure.erased_tenants)
        schema.after_migrating.append(upgrading.upgrade_index)
        metrics.register_pending(
            "erasures",
            "Erasures whose rows or bytes are not yet gone.",
            housekeeping.count_pending_erasures,
        )
