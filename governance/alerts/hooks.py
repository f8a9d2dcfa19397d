from governance.alerts.announcing import relay
from governance.alerts.digest import open_alerts, sections
from governance.alerts.pages import inbox_panel
from governance.roles import Permission
from governance.signals import audited
from governance.web.home import panels
from governance.web.navigation import Link, links

audited.connect(relay)
sections.add(open_alerts, order=0)
panels.add(inbox_panel, order=5)

links.add(Link("Alerts", "alerts", "notifications"), order=70)
links.add(Link("Webhooks", "webhooks", "webhook", "Team", Permission.ADMINISTER), order=93)
