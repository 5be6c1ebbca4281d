"""The LM_* variables, read and checked before Django starts."""

import ipaddress
import os
import re
import secrets
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

SHORTEST_ADMIN_KEY = 24
SECRET_FILE = "secret.key"


@dataclass(frozen=True)
class Config:
    host: str
    port: int
    data_dir: Path
    workers: int  # 0 leaves it to the server.
    accuracy: str
    admin_key: str
    allowed_hosts: list[str]
    tls_proxy: bool
    log_level: str
    database_url: str
    secret_key: str
    anthropic_key: str
    anthropic_model: str
    anthropic_base_url: str
    embeddings_url: str
    embeddings_model: str
    embeddings_key: str
    embeddings_query_prefix: str
    embeddings_passage_prefix: str
    embeddings_timeout_ms: int

    def __post_init__(self) -> None:
        if self.tls_proxy and not self.admin_key:
            raise ImproperlyConfigured(
                "Local mode refuses proxies: LM_TLS_PROXY needs LM_ADMIN_KEY."
            )
        if self.admin_key and len(self.admin_key) < SHORTEST_ADMIN_KEY:
            raise ImproperlyConfigured(
                f"LM_ADMIN_KEY is too short: use {SHORTEST_ADMIN_KEY} characters or more, "
                "such as the output of `openssl rand -hex 32`."
            )
        if self.embeddings_url and not self.embeddings_model:
            raise ImproperlyConfigured("LM_EMBEDDINGS_URL needs LM_EMBEDDINGS_MODEL.")
        if not re.fullmatch("[!-~]*", self.embeddings_key):
            raise ImproperlyConfigured("LM_EMBEDDINGS_KEY must be ASCII, with no white space.")
        check_binding(self.host, self.admin_key)


def check_binding(host: str, admin_key: str) -> None:
    if not admin_key and not is_loopback(host):
        raise ImproperlyConfigured(
            f"Local mode has no login, so it binds only to loopback, not to {host}. "
            "Set LM_ADMIN_KEY to serve other machines."
        )


def read_config() -> Config:
    return Config(
        host=variable("LM_HOST", "127.0.0.1"),
        port=whole_number("LM_PORT", 8080, highest=65535),
        data_dir=Path(variable("LM_DATA_DIR") or user_data_path("longmemory"))
        .expanduser()
        .absolute(),
        workers=whole_number("LM_WORKERS", 0, highest=256),
        accuracy=one_of("LM_ACCURACY", "standard", "high"),
        admin_key=variable("LM_ADMIN_KEY"),
        allowed_hosts=variable("LM_ALLOWED_HOSTS").replace(",", " ").split(),
        tls_proxy=one_of("LM_TLS_PROXY", "false", "true") == "true",
        log_level=one_of("LM_LOG_LEVEL", "info", "warning"),
        database_url=variable("LM_DATABASE_URL"),
        secret_key=variable("LM_SECRET_KEY"),
        anthropic_key=variable("LM_ANTHROPIC_KEY"),
        anthropic_model=variable("LM_ANTHROPIC_MODEL", "claude-haiku-4-5-20251001"),
        anthropic_base_url=variable("LM_ANTHROPIC_BASE_URL"),
        embeddings_url=embeddings_url(),
        embeddings_model=variable("LM_EMBEDDINGS_MODEL"),
        embeddings_key=variable("LM_EMBEDDINGS_KEY").strip(),
        embeddings_query_prefix=variable("LM_EMBEDDINGS_QUERY_PREFIX"),
        embeddings_passage_prefix=variable("LM_EMBEDDINGS_PASSAGE_PREFIX"),
        embeddings_timeout_ms=whole_number("LM_EMBEDDINGS_TIMEOUT_MS", 1000, highest=30_000),
    )


def variable(name: str, default: str = "") -> str:
    return os.environ.get(name) or default


def one_of(name: str, default: str, other: str) -> str:
    if (text := variable(name, default)) not in (default, other):
        raise ImproperlyConfigured(f"{name} must be {default!r} or {other!r}, not {text!r}.")
    return text


def whole_number(name: str, default: int, *, highest: int) -> int:
    if not (text := variable(name)):
        return default
    if not (text.isdecimal() and 1 <= int(text) <= highest):
        raise ImproperlyConfigured(f"{name} must be a number from 1 to {highest}, not {text!r}.")
    return int(text)


def embeddings_url() -> str:
    url = variable("LM_EMBEDDINGS_URL").rstrip("/")
    host = r"([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?"
    if url and not re.fullmatch(rf"https?://{host}(/[^\s?#]*)?(?<!/embeddings)", url):
        raise ImproperlyConfigured(
            "LM_EMBEDDINGS_URL must look like http://localhost:11434/v1, without /embeddings."
        )
    return url


@lru_cache(maxsize=16)  # Local mode asks for every request.
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def open_data_dir(config: Config) -> str:
    """Make the data folder, private to the user, and return the secret key that goes with it."""
    try:
        config.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        return config.secret_key or kept_secret(config.data_dir / SECRET_FILE)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Can't use the data folder {config.data_dir}: {error.strerror}."
        ) from error


def kept_secret(path: Path) -> str:
    if not path.exists():
        # Linked into place whole, so that a crash or a second process never reads half a secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            if not path.exists():
                path.hardlink_to(draft.name)
    return path.read_text().strip()
