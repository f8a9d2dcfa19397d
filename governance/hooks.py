from governance.accounts.sign_in_audit import ACTIONS, record_account_event
from governance.backups import revocations
from governance.signals import audited
from governance.web.navigation import Link, links

links.add(Link("Home", "home", "home"), order=0)
links.add(Link("Members", "members", "group", group="Team"), order=90)
links.add(Link("Tokens", "tokens", "key", group="Team"), order=91)
links.add(Link("Audit log", "audit", "receipt_long", group="Team"), order=92)
links.add(Link("Jobs", "admin:governance_job_changelist", "pending", group="Team"), order=98)
links.add(Link("API", "api-docs", "api", group="Team"), order=99)

audited.connect(revocations.note)
for signal in ACTIONS:
    signal.connect(record_account_event)
