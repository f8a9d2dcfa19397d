from django.contrib import admin
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.template.loader import render_to_string

from governance.models import Job
from governance.web.site import TenantAdmin, site


@admin.register(Job, site=site)
class JobAdmin(TenantAdmin):
    how_to_fill = "Checks, evaluations and other background work are listed here for a week."
    list_display = ["progress", "state", "attempts", "queued"]
    list_display_links = None
    list_filter = ["state"]
    search_fields = ["title"]
    fields = ["title", "state", "note"]
    ordering = ["-pk"]

    @admin.display(description="Job")
    def progress(self, job: Job) -> str:
        return render_to_string("governance/job_progress.html", {"job": job})

    @admin.display(description="Queued", ordering="created_at")
    def queued(self, job: Job) -> str:
        return naturaltime(job.created_at)
