"""Sign-in through a real nginx with TLS, set up as docs/hosting.md says."""

import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.console.browsers import follow, press, sign_in, watched_page
from tests.console.visitors import PASSWORD
from tests.servers import ROOT, Server, free_port
from tests.settings import ADMIN_KEY

pytestmark = pytest.mark.browser

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        {location}
    }}
}}
"""
CERTIFICATE = "openssl req -x509 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"


@contextmanager
def nginx(folder, server):
    if not (program := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs nginx")
    documented = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)
    location, port = documented[1].replace("8080", str(server.port)), free_port()
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            while not (folder / "nginx.pid").exists():  # Written once it listens.
                assert process.poll() is None
                time.sleep(0.02)
            yield SimpleNamespace(url=f"https://127.0.0.1:{port}")
        finally:
            process.terminate()


def test_sign_in_and_a_write_through_tls(browser, tmp_path):
    variables = {"LM_TLS_PROXY": "true", "DJANGO_SUPERUSER_PASSWORD": PASSWORD, "LM_WORKERS": "1"}
    server = Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY, **variables)
    server.migrated().command("createsuperuser", "--noinput", "--username=ada", "--email=")
    with (
        server,
        nginx(tmp_path, server) as proxy,
        watched_page(browser, proxy, ignore_https_errors=True) as page,
    ):
        assert "max-age" in page.goto("/").headers["strict-transport-security"]
        sign_in(page, "ada")
        follow(page, "Add a tenant")
        page.get_by_label("Name").fill("Shop")
        press(page, "Save")
        expect(page.locator("pre")).to_contain_text("lm_")
        cookies = {each["name"]: each for each in page.context.cookies()}
        assert cookies["sessionid"]["secure"]
        assert cookies["sessionid"]["httpOnly"]
        assert cookies["csrftoken"]["secure"]
