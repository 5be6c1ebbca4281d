from django.apps import AppConfig


class StoresConfig(AppConfig):
    name = "stores"

    def ready(self) -> None:
        from stores.models import Attachment, Mount, Store
        from stores.texts import register_texts

        register_texts("stores", Store, "tenant", ["name", "description", "metadata"])
        register_texts("attachments", Attachment, "store__tenant", ["instructions"])
        described = ["name", "description", "instructions"]
        register_texts("tasks", Mount, "store__tenant", described, key="task")
