import logging

from governance.demo import builders, hints
from governance.web.navigation import Link, links
from memory import demo
from memory.logs import hide_private_urls

links.add(Link("Memory", "memory", "psychology"), order=60)
builders.add(demo.build, order=60)
hints.add(demo.hint, order=60)
logging.getLogger("django.request").addFilter(hide_private_urls)
