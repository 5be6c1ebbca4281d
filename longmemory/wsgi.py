"""The application, for `runserver` or a WSGI server of your own. `longmemory` needs neither."""

import os

from django.core.signals import request_started
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "longmemory.settings")
application = get_wsgi_application()

from longmemory.server import startup  # noqa: E402 - needs the apps loaded

startup.prepare()
# Not now: the server may yet fork, and threads don't survive that.
request_started.connect(startup.start_background_work)
