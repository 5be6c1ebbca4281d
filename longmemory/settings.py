from pathlib import Path

from longmemory.config import open_data_dir, read_config
from longmemory.console import theme
from longmemory.core.db import databases
from longmemory.core.logs import is_more_than_a_status

CONFIG = read_config()
SECRET_KEY = open_data_dir(CONFIG)

PACKAGE = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, CONFIG.host, *CONFIG.allowed_hosts]

if CONFIG.tls_proxy:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Browsers' preload lists are slow to leave, so joining is for the domain's owner to decide.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

INSTALLED_APPS = [
    "longmemory.server",  # Before staticfiles, whose runserver it extends.
    "longmemory.console",  # Before auth, whose createsuperuser it extends.
    "unfold.apps.BasicAppConfig",
    "longmemory.console.apps.ConsoleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "longmemory.core",
    "longmemory.tenants",
    "longmemory.index",
    "longmemory.search.embeddings",
    "stores",
    "memories",
    "documents",
    "preferences",
    "preferences.events",
    "memories.api",
    "memories.searchlog",
    "memories.dreams",
    "longmemory.maintenance",
]

MIDDLEWARE = [
    "longmemory.core.http.middleware.observe_request",
    "longmemory.core.http.middleware.admit_request",
    "longmemory.core.http.middleware.serve_api",  # What follows is for the console only.
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "longmemory.console.middleware.serve_console",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "longmemory.urls"
WSGI_APPLICATION = "longmemory.wsgi.application"

DATABASES = {
    "default": (
        databases.postgres(CONFIG.database_url)
        if CONFIG.database_url
        else databases.sqlite(CONFIG.data_dir)
    )
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

TIME_ZONE = "UTC"
USE_I18N = False

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

UNFOLD = theme.UNFOLD
CSRF_FAILURE_VIEW = "longmemory.console.posts.resending.csrf_failure"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]

FILE_UPLOAD_HANDLERS = ["documents.uploads.NamelessUploads"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "longmemory.core.http.bodies.JsonUnlessUpload",
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "longmemory.core.http.pagination.KeysetPagination",
    "DEFAULT_PARSER_CLASSES": ["longmemory.core.http.bodies.JsonParser"],
    "DEFAULT_RENDERER_CLASSES": ["longmemory.core.http.responses.JsonRenderer"],
    "DEFAULT_SCHEMA_CLASS": "longmemory.core.openapi.operations.Operation",
    "UNAUTHENTICATED_USER": None,
}

SPECTACULAR_SETTINGS = {
    "TITLE": "LongMemory",
    "DESCRIPTION": (
        "Save what your users say, and get everything relevant back as one block of prompt text. "
        "Local mode takes no key. The store routes are also served under `/api/v1`."
    ),
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "COMPONENT_SPLIT_PATCH": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "PREPROCESSING_HOOKS": ["longmemory.core.openapi.operations.without_aliases"],
    "POSTPROCESSING_HOOKS": ["longmemory.core.openapi.errors.add_components"],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "displayOperationId": True, "validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"redacting": {"()": "longmemory.core.logs.RedactingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "redacting"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "longmemory": {"level": CONFIG.log_level.upper()},
        "django.request": {"level": "ERROR", "filters": [is_more_than_a_status]},
        "django.server": {"handlers": [], "level": "CRITICAL"},  # runserver would log paths.
        "gunicorn.error": {"handlers": ["stderr"], "propagate": False},
    },
}
