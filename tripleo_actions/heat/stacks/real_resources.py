"""What Nova, Neutron, Cinder and Glance say of a stack's resources. Heat knows only what it last did."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

from keystoneauth1 import exceptions
from oslo_utils.uuidutils import is_uuid_like

from overcloud_pack.errors import Misconfigured
from overcloud_pack.services.cloud import Cloud

Entry = Mapping[str, Any]
_Item = TypeVar("_Item")

SERVERS = "compute/servers"
FLAVORS = "compute/flavors"
VOLUMES = "block-storage/volumes"
PORTS = "network/ports"

_CATALOG_TYPES = {"block-storage": ("block-storage", "volumev3")}
_VERSIONS = {"network": "/v2.0", "image": "/v2"}
# From this version on, a server tells which volumes are deleted with it.
_HEADERS = {"X-OpenStack-Nova-API-Version": "2.3"}
_AT_ONCE = 6
_IDS_IN_ONE_URL = 100
# The collection that each of Heat's constraints looks in.
_CONSTRAINED = {
    "glance.image": "image/images",
    "nova.flavor": FLAVORS,
    "neutron.network": "network/networks",
    "neutron.subnet": "network/subnets",
    "neutron.port": PORTS,
    "neutron.router": "network/routers",
    "neutron.security_group": "network/security-groups",
}


def get_label(thing: Entry) -> str:
    """The address or the name by which people know it."""
    addresses = [address["ip_address"] for address in thing.get("fixed_ips") or ()]
    return str(next(iter(addresses), None) or thing.get("floating_ip_address") or thing.get("name") or "")


class RealResources:
    """Only reads. A collection is named as `SERVICE/PATH`, and each answer is asked for once."""

    def __init__(self, cloud: Cloud) -> None:
        self._cloud = cloud
        self._answers: dict[str, Entry | None] = {}
        self._found: dict[tuple[str, str], Entry | None] = {}

    def load(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Look up many resources, each by its collection and its id, in few requests."""
        ids: dict[str, list[str]] = {}
        for collection, identity in wanted:
            ids.setdefault(collection, []).append(identity)
        self.side_by_side(lambda collection: self._load(collection, ids[collection]), ids)

    def find(self, collection: str, identity: str) -> Entry | None:
        """None if the service has no such thing, and empty if it does not tell."""
        if (collection, identity) not in self._found:
            answer = self.get(f"{collection}/{quote(identity, safe='')}")
            # All but Glance wrap the resource in its kind.
            self._found[collection, identity] = (
                answer if not answer or "id" in answer else next(iter(answer.values()))
            )
        return self._found[collection, identity]

    def is_named(self, constraint: str | None, identity: Any, name: Any) -> bool:
        """Whether the thing with that id has that name."""
        collection = _CONSTRAINED.get(constraint or "")
        if not (
            collection and isinstance(identity, str) and (is_uuid_like(identity) or collection == FLAVORS)
        ):
            return False
        found = self.flavor(identity) if collection == FLAVORS else self.find(collection, identity)
        return bool(found and (found["id"], found.get("name")) == (identity, name))

    def flavor(self, name_or_id: Any) -> Entry | None:
        flavors = (self.get(f"{FLAVORS}/detail") or {}).get("flavors", [])
        return next((flavor for flavor in flavors if str(name_or_id) in (flavor["id"], flavor["name"])), None)

    def list_ports(self, server_id: str) -> list[Entry]:
        return list((self.get(f"{PORTS}?device_id={quote(server_id)}") or {}).get("ports", []))

    def was_rebuilt(self, server_id: str) -> bool:
        actions = (self.get(f"{SERVERS}/{quote(server_id)}/os-instance-actions") or {}).get(
            "instanceActions", []
        )
        return any(action["action"] == "rebuild" for action in actions)

    def find_key_fingerprint(self, name: str) -> str | None:
        """Of the caller's own key pair. Empty if Nova does not tell."""
        found = self.find("compute/os-keypairs", name)
        return None if found is None else found.get("fingerprint", "")

    def get(self, path: str) -> Entry | None:
        """None for a 404. Empty if the cloud has no such service, or if it refuses the caller."""
        if path not in self._answers:
            self._answers[path] = self._request(*path.split("/", 1))
        return self._answers[path]

    def side_by_side(self, work: Callable[[_Item], object], items: Iterable[_Item]) -> None:
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            list(pool.map(work, items))

    def _load(self, collection: str, ids: list[str]) -> None:
        paths = [f"{collection}/detail"]
        if collection.startswith("network/"):
            batches = (ids[start : start + _IDS_IN_ONE_URL] for start in range(0, len(ids), _IDS_IN_ONE_URL))
            paths = [f"{collection}?{'&'.join(f'id={quote(name)}' for name in batch)}" for batch in batches]
        key = collection.partition("/")[2].replace("-", "_")
        for path in paths if len(ids) > 1 else ():
            self._found |= {(collection, entry["id"]): entry for entry in (self.get(path) or {}).get(key, [])}
        # A listing may be cut short, so only a 404 shows that something is gone.
        for identity in ids:
            self.find(collection, identity)

    def _request(self, service: str, path: str) -> Entry | None:
        endpoint = self._endpoint(service)
        if endpoint is None:
            return {}
        try:
            return dict(self._cloud.session.get(f"{endpoint}/{path}", headers=dict(_HEADERS)).json())
        except exceptions.HttpError as error:
            if error.http_status == HTTPStatus.NOT_FOUND:
                return None
            if error.http_status in (HTTPStatus.FORBIDDEN, HTTPStatus.BAD_REQUEST):
                return {}
            raise

    def _endpoint(self, service: str) -> str | None:
        version = _VERSIONS.get(service, "")
        for catalog_type in _CATALOG_TYPES.get(service, (service,)):
            with suppress(Misconfigured):
                return self._cloud.find_endpoint_beside_heat(catalog_type).removesuffix(version) + version
        return None
