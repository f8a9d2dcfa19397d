from django.urls import include, path

from memory import staff

urlpatterns = [
    path("", include("memory.api.urls")),
    path("me/", include("memory.portal.urls")),
    path("memory/", staff.overview, name="memory"),
    path("memory/erase", staff.erase, name="memory-erase"),
    path("memory/export", staff.export, name="memory-export"),
    path("memory/retention", staff.retention, name="memory-retention"),
]
