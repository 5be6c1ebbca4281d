from django.apps import AppConfig


class EventsConfig(AppConfig):
    name = "preferences.events"

    def ready(self) -> None:
        from longmemory.maintenance import registry
        from preferences.events import maintenance
        from preferences.events.models import Event
        from stores.texts import register_texts

        registry.sources.append(maintenance.indexed_event_logs)
        texts = ["external_id", "kind", "domain", "text", "payload"]
        register_texts("events", Event, "owner__tenant", texts)
