"""The real settings, in keyed mode, on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

ADMIN_KEY = "an-admin-key-that-only-tests-use"

for name in [name for name in os.environ if name.startswith("LM_")]:
    del os.environ[name]
os.environ["LM_DATA_DIR"] = tempfile.mkdtemp(prefix="longmemory-test-")
os.environ["LM_ADMIN_KEY"] = ADMIN_KEY
if POSTGRES_URL := os.environ.get("TEST_POSTGRES_URL"):
    os.environ["LM_DATABASE_URL"] = POSTGRES_URL
atexit.register(shutil.rmtree, os.environ["LM_DATA_DIR"], ignore_errors=True)

from longmemory.settings import *  # noqa: E402, F403
from longmemory.settings import CONFIG, DATABASES  # noqa: E402

if not POSTGRES_URL:
    DATABASES["default"]["TEST"] = {"NAME": str(CONFIG.data_dir / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
