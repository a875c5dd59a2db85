"""The pack's client for the user who is logged in to Horizon."""

from typing import Any

from django.conf import settings
from horizon.exceptions import ServiceCatalogException
from keystoneauth1.plugin import BaseAuthPlugin
from keystoneauth1.session import Session
from openstack_dashboard.api.base import url_for

from overcloud_pack.client import Client

_SECONDS_FOR_A_REPLY = 45


class _HorizonLogin(BaseAuthPlugin):
    """Horizon has the token, and picks endpoints by the user's region."""

    def __init__(self, request: Any) -> None:
        super().__init__()
        self._request = request

    def get_token(self, session: Session, **kwargs: Any) -> str:
        return str(self._request.user.token.id)

    def get_project_id(self, session: Session, **kwargs: Any) -> str:
        return str(self._request.user.project_id)

    def get_endpoint(self, session: Session, **kwargs: Any) -> str | None:
        try:
            return str(url_for(self._request, kwargs["service_type"]))
        except ServiceCatalogException:
            return None


def make_client(request: Any) -> Client:
    verify = False if settings.OPENSTACK_SSL_NO_VERIFY else settings.OPENSTACK_SSL_CACERT or True
    session = Session(_HorizonLogin(request), verify=verify, timeout=_SECONDS_FOR_A_REPLY)
    return Client(session, outage_seconds=0)
