"""What a command hands its engine. It holds the user's password or token, so it stays in memory."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from keystoneauth1 import loading


@dataclass(frozen=True)
class Login:
    auth_type: str
    auth: dict[str, Any] = field(repr=False)
    """The options of keystoneauth's plug-in, as clouds.yaml has them."""
    region: str | None = None
    interface: str = "public"
    cafile: str | None = None
    certfile: str | None = None
    keyfile: str | None = None
    insecure: bool = False
    endpoints: dict[str, str] = field(default_factory=dict)
    """Addresses that override the catalog's, by service type."""
    state: str | None = field(default=None, repr=False)
    """The token that the command got. A login that cannot be repeated lasts as long as this."""

    def dump(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def parse(cls, content: bytes) -> "Login":
        return cls(**json.loads(content))

    def make_plugin(self) -> Any:
        plugin: Any = loading.get_plugin_loader(self.auth_type).load_from_options(**self.auth)
        plugin.set_auth_state(self.state)
        return plugin
