"""Django's settings, read from the environment. The defaults are the embedded installation."""

# ruff: noqa: F403
from governance.settings.api import *
from governance.settings.installation import *
from governance.settings.logs import *
from governance.settings.services import *
from governance.settings.sign_in import *
from governance.settings.stores import *
from governance.settings.web import *
