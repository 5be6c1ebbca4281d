from typing import Any

from django.conf import settings
from django.contrib.staticfiles.management.commands import runserver

from longmemory.config import check_binding
from longmemory.core.db.schema import migrate
from longmemory.server.startup import start_background_work
from longmemory.tenants.modes import enter_mode


class Command(runserver.Command):
    addr: str

    def run(self, **options: Any) -> None:
        """Refuse here: after a failure in its own thread, the reloader would keep waiting."""
        check_binding(self.addr, settings.CONFIG.admin_key)
        migrate()
        enter_mode()
        super().run(**options)

    def on_bind(self, server_port: int) -> None:
        start_background_work()
        super().on_bind(server_port)
