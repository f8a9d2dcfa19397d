from django.db.models.signals import post_save

from governance.web.navigation import Link
from rules.evaluation import copies, panels, regression, verification
from rules.models import Change
from rules.pages.frame import change_panels, rule_panels, tabs
from rules.releases.purge import purging
from rules.review.checking import stored_checks
from rules.review.gate import conditions

tabs.add(Link("Evidence", "evidence", group="Test"), order=50)
rule_panels.add(panels.rule_panel, order=40)
change_panels.add(panels.opinion_panel, order=10)
change_panels.add(panels.regression_panel, order=40)

conditions.add(regression.regression_blockers)
stored_checks.add(regression.start_if_required, order=90)
post_save.connect(verification.settle_after_merge, sender=Change)
purging.connect(copies.purge)
