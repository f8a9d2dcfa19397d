"""What the OpenAPI schema says of every endpoint."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from governance.api.authentication import TokenAuthentication

PROBLEM = {
    "type": "object",
    "required": ["title", "status", "detail"],
    "properties": {
        "title": {"type": "string"},
        "status": {"type": "integer"},
        "detail": {"type": "string"},
    },
}


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["responses"]["4XX"] = {
                "description": "An RFC 9457 problem.",
                "content": {"application/problem+json": {"schema": PROBLEM}},
            }
        return operation

    def get_auth(self) -> list[dict[str, Any]]:
        # A subclass that fetches more along with the token is still the one scheme.
        self.view.authentication_classes = [
            TokenAuthentication if issubclass(each, TokenAuthentication) else each
            for each in self.view.authentication_classes
        ]
        return super().get_auth()


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
