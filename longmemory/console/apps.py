from django.apps import AppConfig
from django.contrib.admin import apps


class ConsoleConfig(AppConfig):
    name = "longmemory.console"


class ConsoleAdminConfig(apps.AdminConfig):
    default = False
    default_site = "longmemory.console.site.ConsoleSite"
