from governance.demo import builders
from governance.web.navigation import Link
from rules.pages.frame import tabs
from rules.retirement import demo, grounds
from rules.retirement.queue import reasons

reasons.add(grounds.shown_useless, order=10)
reasons.add(grounds.expired, order=20)
reasons.add(grounds.duplicated, order=30)
reasons.add(grounds.ownerless, order=60)
reasons.add(grounds.overdue, order=70)

tabs.add(Link("Retirement", "retirement", group="Improve"), order=70)
builders.add(demo.build, order=20)
