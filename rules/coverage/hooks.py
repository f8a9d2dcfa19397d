from governance.web.navigation import Link
from rules.cases.writing import cases_changed
from rules.coverage.pages import change_panel
from rules.coverage.reports import check_coverage, has_many_cases, rescore_open_changes
from rules.pages.frame import change_panels, tabs
from rules.review.checking import slow_checks, stored_checks

stored_checks.add(check_coverage)
slow_checks.add(has_many_cases)
cases_changed.connect(rescore_open_changes)

change_panels.add(change_panel, order=20)
tabs.add(Link("Coverage", "coverage", group="Test"), order=41)
