import atexit
import os
import shutil
import tempfile

os.environ["CHARTER_DATA_DIR"] = tempfile.mkdtemp(prefix="charter-tests-")
atexit.register(shutil.rmtree, os.environ["CHARTER_DATA_DIR"], ignore_errors=True)

from governance.settings import *  # noqa: E402, F403
from governance.settings import DATA_DIR, DATABASES  # noqa: E402

database = DATABASES["default"]
database["CONN_MAX_AGE"] = 0
if "sqlite" in database["ENGINE"]:
    # A file, as in production: threads that race need SQLite's real locking.
    database["TEST"] = {"NAME": str(DATA_DIR / "test.db")}
    database["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    database["TEST"] = {"NAME": f"test_charter_{os.getpid()}"}

CELERY_TASK_ALWAYS_EAGER = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
