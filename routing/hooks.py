from django.core.exceptions import ImproperlyConfigured

from charter_client.providers.models import model_table
from governance.roles import Permission
from governance.signals import audited
from governance.web.navigation import Link
from routing.authoring.cache_cost import cache_panel
from routing.authoring.starter import starter_panel
from routing.snapshots import follow_releases
from rules.pages.frame import change_panels, document_panels, rule_sources, tabs

audited.connect(follow_releases)

tabs.add(Link("Playground", "playground", group="Test"), order=25)
document_panels.add(starter_panel, order=10)
rule_sources.add(Link("Add starter rules", "starter", permission=Permission.PROPOSE))
change_panels.add(cache_panel, order=70)

# Read now, so that a mistake in the operator's table stops the start and not a later turn.
try:
    model_table()
except ValueError as error:
    raise ImproperlyConfigured(f"CHARTER_MODELS_FILE: {error}") from error
