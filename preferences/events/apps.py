from django.apps import AppConfig


class EventsConfig(AppConfig):
    name = "preferences.events"

    def ready(self) -> None:
        from longmemory.maintenance import registry
        from preferences.events import maintenance

        registry.sources.append(maintenance.indexed_event_logs)
