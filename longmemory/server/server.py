"""Migrate, then serve under gunicorn."""

import ctypes
import gc
import os
import platform
import resource
import socket
import struct
import sys
import threading
import webbrowser
from typing import Any

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.wsgi import WSGIHandler
from gunicorn.app.base import BaseApplication
from loky import cpu_count  # Unlike os.cpu_count, it heeds CPU affinity and container quotas.

from longmemory.core.db.locks import claim_folder, publish_address
from longmemory.maintenance import housekeeping
from longmemory.server import startup
from longmemory.server.balance import Balance
from longmemory.server.linger import discard_refused_body
from longmemory.server.worker import Worker

MOST_WORKERS = 8  # Unless LM_WORKERS asks for more.
CONNECTIONS = 2000  # Of one worker.
OTHER_FILES = 200
STALL_SECONDS = 30  # How long a client may send or take nothing in the middle of a request.
M_ARENA_MAX = -8  # From malloc.h.
KEEP_ALIVE_SECONDS = 65  # Longer than a load balancer's usual 60, so that it hangs up first.


class Server(BaseApplication):
    def __init__(self, **options: Any) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        application = WSGIHandler()
        share_one_heap()
        gc.freeze()  # Keeps what is loaded in pages that the workers share.
        return application


def serve(*, open_browser: bool) -> None:
    config = settings.CONFIG
    if not config.database_url:
        claim_folder(config.data_dir)
    listener = listen(config.host, config.port)
    startup.prepare()
    Server(
        bind=f"fd://{listener.detach()}",
        workers=config.workers or min(cpu_count(), MOST_WORKERS),
        worker_class=Worker,
        worker_connections=allow_open_files(CONNECTIONS + OTHER_FILES) - OTHER_FILES,
        keepalive=KEEP_ALIVE_SECONDS,
        preload_app=True,
        loglevel="warning",
        control_socket_disable=True,
        limit_request_line=8190,
        pre_fork=Balance().assign_slot,
        post_request=discard_refused_body,
        when_ready=lambda arbiter: announce(open_browser=open_browser),
        post_worker_init=lambda worker: startup.start_background_work(),
        on_exit=lambda arbiter: housekeeping.tidy_up(),
    ).run()


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, and what one frees the others can't reuse."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.malloc_trim(0)


def allow_open_files(wanted: int) -> int:
    """Raise the process's limit as far as the system lets it, and return how many may be open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return allowed


def listen(host: str, port: int) -> socket.socket:
    """Bind here, because gunicorn answers a port in use with five retries and a log."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family, backlog=2048)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise ImproperlyConfigured(
            f"Can't listen on {host} port {port}: {cause}. Choose another with --port or --host."
        ) from error
    for option in socket.SO_RCVTIMEO, socket.SO_SNDTIMEO:  # Each connection inherits them.
        listener.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", STALL_SECONDS, 0))
    return listener


def announce(*, open_browser: bool) -> None:
    config = settings.CONFIG
    host = f"[{config.host.strip('[]')}]" if ":" in config.host else config.host
    address = f"http://{host}:{config.port}"
    mode = "keyed" if config.admin_key else "local"
    if not config.database_url:
        publish_address(config.data_dir, address)
    print(f"LongMemory is running at {address} in {mode} mode", flush=True)
    print(f"Data folder: {config.data_dir}", flush=True)
    if open_browser and has_display():
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def has_display() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
