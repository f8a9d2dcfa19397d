"""The base of every endpoint."""

from collections.abc import Mapping
from typing import Any, cast

from rest_framework.exceptions import Throttled
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.viewsets import ViewSetMixin

from governance.limits.counting import OverLimitError, count, limit_on
from governance.roles import Actor, Permission


class Endpoint(GenericAPIView):
    permission: Permission

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.user)

    def check_throttles(self, request: Request) -> None:
        if limit := limit_on(request._request):
            try:
                count(limit, self.actor)
            except OverLimitError as error:
                raise Throttled(error.wait, str(error)) from None

    def get_queryset(self) -> Any:
        rows: Any = super().get_queryset()
        return rows.visible_to(self.actor)

    def get_object(self) -> Any:
        value = self.kwargs[self.lookup_url_kwarg or self.lookup_field]
        return self.get_queryset().find(self.actor, **{self.lookup_field: value})

    def valid(self, serializer: type[BaseSerializer], data: Mapping | None = None) -> Any:
        """The request's body, or `data`, as `serializer` cleans it."""
        bound = serializer(data=self.request.data if data is None else data)
        bound.is_valid(raise_exception=True)
        return bound.validated_data

    def listing(self, rows: Any, serializer: type[BaseSerializer]) -> Response:
        page = self.paginate_queryset(rows)
        context = self.get_serializer_context()
        return self.get_paginated_response(serializer(page, many=True, context=context).data)


class Endpoints(ViewSetMixin, Endpoint):
    """Several operations on one resource."""
