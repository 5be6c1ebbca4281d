from django.apps import AppConfig


class PreferencesConfig(AppConfig):
    name = "preferences"

    def ready(self) -> None:
        from preferences.models import Assertion, Person
        from stores.texts import register_texts

        register_texts("people", Person, "owner__tenant", ["name", "relation", "aliases"])
        texts = ["domain", "key", "value", "context"]
        register_texts("preferences", Assertion, "person__owner__tenant", texts)
