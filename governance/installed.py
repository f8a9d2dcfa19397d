"""Charter's own apps, and any that they need beyond those in `settings`."""

CHARTER_APPS = (
    "governance",
    "governance.alerts",
    "rules",
    "rules.cases",
    "rules.coverage",
    "rules.evaluation",
    "rules.retirement",
    "rules.slimming",
    "memory",
    "routing",
    "routing.incidents",
    "routing.traces",
)
