from governance import demo
from governance.alerts.watching import watches
from governance.signals import audited, member_deactivated
from governance.web.home import panels
from governance.web.navigation import Link, links
from rules import notices
from rules.catalogue.stewardship import hand_over_rules
from rules.demo import history
from rules.pages.frame import tabs
from rules.pages.home import embeddings_panel, prompts_panel, waiting_panel
from rules.releases.purge import purging

member_deactivated.connect(hand_over_rules)
audited.connect(notices.follow_audit)
purging.connect(notices.purge_notices)

watches.add(notices.resident_growth, order=10)
watches.add(notices.expired_exceptions, order=10)
watches.add(notices.unapproved_emergencies, order=10)

demo.builders.add(history.build, order=10)
demo.hints.add(history.hints, order=10)

panels.add(waiting_panel, order=10)
panels.add(prompts_panel, order=30)
panels.add(embeddings_panel, order=90)

links.add(
    Link("Prompts", "admin:rules_prompt_changelist", "description", covers="/prompts/"), order=10
)
links.add(Link("Rules", "admin:rules_rule_changelist", "rule"), order=11)
links.add(
    Link("Changes", "admin:rules_change_changelist", "difference", covers="/changes/"), order=12
)

tabs.add(Link("Document", "prompt", group="Edit and release"), order=0)
tabs.add(Link("Changes", "changes", group="Edit and release"), order=10)
tabs.add(Link("Releases", "releases", group="Edit and release"), order=20)
tabs.add(Link("Health", "health", group="Improve"), order=30)
tabs.add(Link("Settings", "prompt-settings", group="Edit and release"), order=99)
