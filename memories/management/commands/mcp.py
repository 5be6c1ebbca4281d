import sys
from contextlib import redirect_stdout, suppress
from functools import partial
from typing import Any

from django.core.management import CommandParser

from longmemory.core.commands import DataCommand
from longmemory.core.http.serializers import validated
from longmemory.maintenance.housekeeping import start_housekeeping
from longmemory.tenants.modes import DEFAULT_TENANT
from longmemory.tenants.services import operator_in
from memories.mcp.stdio import serve
from memories.mcp.tools import Caller
from memories.tool.serializers import ToolCaller


class Command(DataCommand):
    help = "Speak MCP over standard input and output, with or without a running server."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--user-id", required=True, metavar="NAME", help="whose memory it is")
        parser.add_argument("--task-id", metavar="ID", help="use this task's stores")
        parser.add_argument("--tenant", default=DEFAULT_TENANT, metavar="NAME")

    def execute(self, *args: Any, **options: Any) -> Any:
        self.messages = sys.stdout.buffer
        with redirect_stdout(sys.stderr):  # Any other output would break the protocol.
            return super().execute(*args, **options)

    def handle(self, *, user_id: str, task_id: str | None, tenant: str, **options: Any) -> None:
        validated(ToolCaller, {"user_id": user_id, "task_id": task_id})
        actor = operator_in(tenant)
        new_caller = partial(Caller, actor, user_id, task_id)
        new_caller()  # An unknown task is refused now.
        start_housekeeping()  # With no server, nothing else would scrub what is forgotten.
        with suppress(KeyboardInterrupt, BrokenPipeError):
            serve(new_caller, sys.stdin.buffer, self.messages)
