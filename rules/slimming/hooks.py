from governance.demo import builders
from governance.roles import Permission
from governance.web.navigation import Link
from rules.pages.frame import change_panels, document_panels, tabs
from rules.slimming import demo
from rules.slimming.pages import change_panel, document_panel

builders.add(demo.build, order=90)
document_panels.add(document_panel, order=10)
change_panels.add(change_panel, order=10)

tabs.add(Link("Triage", "triage", permission=Permission.AUTHOR, group="Improve"), order=35)
tabs.add(Link("Slim", "slim", permission=Permission.PROPOSE, group="Improve"), order=36)
