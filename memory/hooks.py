from governance.backups.slots import erasers
from governance.demo import builders, hints
from governance.web.errors import error_pages
from governance.web.navigation import Link, links
from memory import demo
from memory.erasure.erasing import reapply_erasures

links.add(Link("Memory", "memory", "psychology"), order=60)
builders.add(demo.build, order=60)
hints.add(demo.hint, order=60)
erasers.add(reapply_erasures)
error_pages.add(("/me/", "memory/portal/error.html"))
