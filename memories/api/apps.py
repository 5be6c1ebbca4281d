from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "memories.api"

    def ready(self) -> None:
        from longmemory.server import startup
        from memories.api import claude

        startup.before_fork.append(claude.connect)
