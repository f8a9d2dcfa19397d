from governance.alerts.digest import sections
from governance.alerts.watching import watches
from governance.demo import builders
from governance.web.navigation import Link
from routing.traces import demo, measures, notices
from routing.traces.metrics import providers
from routing.traces.pages import senders_panel
from rules.pages.frame import release_panels, tabs
from rules.retirement.queue import reasons

providers.add(measures.resident_length, order=10)
providers.add(measures.cache_hit_rate, order=20)
providers.add(measures.adherence, order=30)
providers.add(measures.out_of_bounds_rate, order=40)

watches.add(notices.cache_drops)
watches.add(notices.out_of_bounds_rises)
sections.add(notices.digest_of_prompts)
reasons.add(notices.never_loaded, order=20)

tabs.add(Link("Metrics", "metrics", group="Watch"), order=60)
release_panels.add(senders_panel)
builders.add(demo.build, order=70)
