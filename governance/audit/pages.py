from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse, StreamingHttpResponse

from governance.audit.export import csv_chunks
from governance.audit.search import AuditFilter
from governance.errors import InvalidError
from governance.models import AuditEvent
from governance.web.pages import PageRequest, page, render_page

PAGE_SIZE = 50


@page()
def audit_log(request: PageRequest) -> HttpResponse:
    form = AuditFilter(request.GET)
    everything = AuditEvent.objects.visible_to(request.actor)
    return render_page(
        request,
        "governance/accounts/audit.html",
        title="Audit log",
        form=form,
        page=Paginator(form.events(request.actor), PAGE_SIZE).get_page(request.GET.get("page")),
        actions=everything.order_by("action").values_list("action", flat=True).distinct(),
    )


@page()
def audit_export(request: PageRequest) -> Any:
    form = AuditFilter(request.GET)
    for field, errors in form.errors.items():
        raise InvalidError(f"{field}: {errors[0]}")
    return StreamingHttpResponse(
        csv_chunks(form.events(request.actor)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="audit-log.csv"'},
    )
