from django.urls import include, path

from governance.accounts import entry

urlpatterns = [
    path("accounts/", include("allauth.urls")),
    path("setup/<str:secret>", entry.setup, name="setup"),
    path("join/<str:secret>", entry.join, name="join"),
    path("team/switch/<int:tenant_id>", entry.switch_tenant, name="switch-tenant"),
]
