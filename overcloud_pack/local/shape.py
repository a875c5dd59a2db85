"""How actions reach the cloud from a local engine: with the user's own login, which the engine repeats."""

from pathlib import Path
from typing import Any

from keystoneauth1 import access, exceptions
from keystoneauth1.session import Session
from keystoneauth1.token_endpoint import Token
from oslo_config import cfg

from overcloud_pack import config
from overcloud_pack.auth.credentials import Credentials
from overcloud_pack.auth.shape import Shape
from overcloud_pack.auth.trust_release import Period
from overcloud_pack.caching import cached_property
from overcloud_pack.errors import CredentialsExpired
from overcloud_pack.local.home import URL, Home
from overcloud_pack.local.login import Login
from overcloud_pack.services import keystone
from overcloud_pack.services.cloud import Cloud
from overcloud_pack.services.mistral_api import MistralApi
from overcloud_pack.services.object_store.base import ObjectStore
from overcloud_pack.services.object_store.folder import FolderStore


class LocalCloud(Cloud):
    def __init__(self, granted: access.AccessInfo, shape: "LocalShape") -> None:
        super().__init__(granted)
        self._shape, self.mistral = shape, shape.mistral

    def endpoints(
        self, service_type: str, interface: str | None = None, region: str | None = None
    ) -> list[str]:
        chosen = self._shape.endpoints.get(service_type)
        return [chosen.rstrip("/")] if chosen else super().endpoints(service_type, interface, region)

    @cached_property
    def swift(self) -> ObjectStore:
        folder = self._shape.plans_folder
        return FolderStore(folder, self.project_id) if folder else self.open_swift()


class LocalShape(Shape):
    def __init__(self, home: Home, engine_id: str, plans_folder: Path | None) -> None:
        self.plans_folder, self.endpoints = plans_folder, dict[str, str]()
        self.mistral = MistralApi(Session(Token(URL, "local"), session=home.make_http_session()), f"{URL}/v2")
        self.mistral.engine_id = engine_id
        self._plugin: Any = None

    def take(self, login: Login) -> None:
        """Each command brings its login, so a changed password or a new token reaches running work."""
        options = ("interface", "cafile", "certfile", "keyfile", "insecure")
        for name, value in {
            "region_name": login.region,
            **{name: getattr(login, name) for name in options},
        }.items():
            cfg.CONF.set_override(name, value, config.GROUP)
        self._plugin, self.endpoints = login.make_plugin(), login.endpoints
        keystone.held_logins[:] = [self._plugin]

    def log_in(self, credentials: Credentials) -> Cloud:
        """keystoneauth logs in again when the token is about to end."""
        try:
            return LocalCloud(self._plugin.get_access(keystone.make_session()), self)
        except (exceptions.Unauthorized, exceptions.NotFound, exceptions.AuthorizationFailure):
            raise CredentialsExpired(
                "The engine's token has ended, and Keystone refuses to repeat its login. Run the "
                "command again."
            ) from None

    def renew_login(self, credentials: Credentials) -> Cloud | None:
        try:
            return LocalCloud(self._plugin.get_auth_ref(keystone.make_session()), self)
        except exceptions.ClientException:
            return None

    def can_renew_fully(self) -> bool:
        return True

    def prepare_for_long_work(self, credentials: Credentials) -> list[str]:
        return []

    def make_trust(self, credentials: Credentials) -> None:
        """It needs none."""

    def release_trusts(self, execution_id: str, ran: Period | None) -> bool:
        return True
