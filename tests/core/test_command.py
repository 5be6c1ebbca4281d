import stat

import pytest

from tests.servers import Server
from tests.settings import ADMIN_KEY


def refusal(server, *arguments):
    result = server.command(*arguments)
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


def test_the_server_says_where_it_is_and_keeps_its_folder_private(server):
    assert str(server.data_dir) in server.banner
    for path in server.data_dir, *server.data_dir.iterdir():
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_port_in_use_is_one_line(server, tmp_path):
    assert "in use" in refusal(Server(tmp_path / "data"), "--port", server.port)


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"LM_PORT": "http"}, "LM_PORT"),
        ({"LM_WORKERS": "0"}, "LM_WORKERS"),
        ({"LM_ACCURACY": "best"}, "LM_ACCURACY"),
        ({"LM_ADMIN_KEY": "short"}, "LM_ADMIN_KEY"),
        ({"LM_HOST": "0.0.0.0"}, "loopback"),
        ({"LM_DATA_DIR": "/dev/null/data"}, "data folder"),
    ],
)
def test_a_bad_setting_is_one_line(tmp_path, variables, cause):
    assert cause in refusal(Server(tmp_path / "data", **variables))


def test_local_mode_never_opens_data_that_keyed_mode_has_served(tmp_path):
    with Server(tmp_path / "data", LM_ADMIN_KEY=ADMIN_KEY) as keyed:
        assert keyed.api.get("/v1/stats").status == 401
    assert "keyed mode" in refusal(Server(tmp_path / "data"))
