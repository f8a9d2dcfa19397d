from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import include, path

from governance.accounts import account_pages, entry, member_pages, token_pages
from governance.accounts.api import Members, Tokens
from governance.api.routes import route

urlpatterns = [
    path(
        "accounts/password/reset/", account_pages.forgotten_password, name="account_reset_password"
    ),
    path("accounts/email/", account_pages.email_address, name="account_email"),
    path("accounts/", include("allauth.account.urls")),
    path("accounts/2fa/", include("allauth.mfa.urls")),
    path("accounts/sso/", include("allauth.socialaccount.urls")),
    path("accounts/oidc/<slug:provider_id>/login/", oidc.login, name="openid_connect_login"),
    path(
        "accounts/oidc/<slug:provider_id>/login/callback/",
        oidc.callback,
        name="openid_connect_callback",
    ),
    path("setup/<str:secret>", entry.setup, name="setup"),
    path("join/<str:secret>", entry.join, name="join"),
    path("team/switch/<int:tenant_id>", entry.switch_tenant, name="switch-tenant"),
    path("team/members", member_pages.member_list, name="members"),
    path("team/members/<int:pk>/role", member_pages.set_role, name="member-role"),
    path("team/members/<int:pk>/deactivate", member_pages.deactivate, name="member-deactivate"),
    path("team/members/invitations", member_pages.invite, name="invite"),
    path(
        "team/members/invitations/<int:pk>/revoke",
        member_pages.revoke_invitation,
        name="invitation-revoke",
    ),
    path("team/tokens", token_pages.token_list, name="tokens"),
    path("team/tokens/<int:pk>/revoke", token_pages.revoke_token, name="token-revoke"),
    route("api/v1/members", "api-members", Members, get="list"),
    route("api/v1/members/<int:pk>", "api-member", Members, patch="partial_update"),
    route(
        "api/v1/members/<int:pk>/deactivate", "api-member-deactivate", Members, post="deactivate"
    ),
    route("api/v1/tokens", "api-tokens", Tokens, get="list", post="create"),
    route("api/v1/tokens/<int:pk>", "api-token", Tokens, delete="destroy"),
]
