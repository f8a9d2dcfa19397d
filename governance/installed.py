"""Charter's own apps, and any that they need beyond those in `settings`."""

CHARTER_APPS = ("governance", "rules", "memory", "routing")
