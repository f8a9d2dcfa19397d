from governance.web.navigation import Link, links

links.add(Link("Home", "home", "home"), order=0)
links.add(Link("API", "api-docs", "api", group="Team"), order=99)
