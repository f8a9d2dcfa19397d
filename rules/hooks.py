from governance import demo
from governance.signals import member_deactivated
from governance.web.home import panels
from governance.web.navigation import Link, links
from rules.catalogue.stewardship import hand_over_rules
from rules.demo import history
from rules.pages.frame import tabs
from rules.pages.home import embeddings_panel, prompts_panel, waiting_panel

member_deactivated.connect(hand_over_rules)

demo.builders.add(history.build, order=10)
demo.hints.add(history.hints, order=10)

panels.add(waiting_panel, order=10)
panels.add(prompts_panel, order=30)
panels.add(embeddings_panel, order=90)

links.add(Link("Prompts", "admin:rules_prompt_changelist", "description"), order=10)
links.add(Link("Rules", "admin:rules_rule_changelist", "rule"), order=11)
links.add(Link("Changes", "admin:rules_change_changelist", "difference"), order=12)

tabs.add(Link("Document", "prompt", group="Edit and release"), order=0)
tabs.add(Link("Changes", "changes", group="Edit and release"), order=10)
tabs.add(Link("Releases", "releases", group="Edit and release"), order=20)
tabs.add(Link("Health", "health", group="Improve"), order=30)
tabs.add(Link("Settings", "prompt-settings", group="Edit and release"), order=99)
