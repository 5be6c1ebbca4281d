from django.apps import AppConfig
from django.contrib.admin.apps import SimpleAdminConfig


class ConsoleConfig(AppConfig):
    default = True
    name = "longmemory.console"


class ConsoleAdminConfig(SimpleAdminConfig):
    """The admin, with our site and without the stock pages that other apps would register."""

    default_site = "longmemory.console.site.ConsoleSite"
