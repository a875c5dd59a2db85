"""The caller's view of the cloud: identity, endpoints and clients."""

from datetime import datetime
from typing import Any, cast

from heatclient.v1.client import Client as HeatClient
from keystoneauth1 import access
from keystoneauth1.identity.access import AccessInfoPlugin
from keystoneauth1.session import Session

from overcloud_pack.caching import cached_property
from overcloud_pack.config import settings
from overcloud_pack.errors import Forbidden, Misconfigured
from overcloud_pack.services import keystone
from overcloud_pack.services.mistral_api import MistralApi
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.swift import Swift


class Cloud:
    def __init__(self, granted: access.AccessInfo) -> None:
        if not granted.project_id:
            raise Forbidden("The pack needs a token that is scoped to a project.")
        self._granted = granted
        self.project_id: str = granted.project_id
        self.user_name: str = granted.username or ""
        self.by_application_credential = keystone.is_application_credential(granted)
        self.by_trust = bool(granted.trust_scoped)

    @property
    def token_issued_at(self) -> datetime:
        return cast(datetime, self._granted.issued)

    @property
    def token_expires_at(self) -> datetime:
        return keystone.end_of(self._granted)

    def endpoint(self, service_type: str, interface: str | None = None) -> str:
        return self.endpoints(service_type, interface)[0]

    def find_endpoint_beside_heat(self, service_type: str) -> str:
        return self.endpoints(service_type, region=self.heat_region)[0]

    def endpoints(
        self, service_type: str, interface: str | None = None, region: str | None = None
    ) -> list[str]:
        """One for each region, in the catalog's order, unless a region is named here or by the operator."""
        urls = self._granted.service_catalog.get_urls(
            service_type=service_type,
            interface=interface or settings.interface,
            region_name=region or settings.region_name,
        )
        if not urls:
            where = f" in region {settings.region_name}" if settings.region_name else ""
            raise Misconfigured(f"The service catalog has no {service_type} endpoint{where}.")
        return list(dict.fromkeys(str(url).rstrip("/") for url in urls))

    @cached_property
    def heat_region(self) -> str | None:
        """The region of the Heat that is used, where the stacks' servers, ports and volumes are."""
        found = self._granted.service_catalog.get_endpoint_data_list(
            service_type="orchestration", interface=settings.interface, region_name=settings.region_name
        )
        return found[0].region_name if found else None

    @cached_property
    def session(self) -> Session:
        return keystone.make_session(AccessInfoPlugin(self._granted))

    @cached_property
    def swift(self) -> ObjectStore:
        return self.open_swift()

    def open_swift(self) -> Swift:
        url, public_url = self.endpoint("object-store"), self.endpoint("object-store", "public")
        return Swift(url, public_url, str(self._granted.auth_token), self.project_id)

    @cached_property
    def heat(self) -> Any:
        # Without a region, Heat would look for Nova and the rest in the first one of the catalog.
        url = self.endpoint("orchestration")
        return HeatClient(session=self.session, endpoint_override=url, region_name=self.heat_region)

    @cached_property
    def mistral(self) -> MistralApi:
        # Unless the operator names a region, nothing says which region's Mistral this is.
        return MistralApi(self.session, *self.endpoints("workflowv2"))
