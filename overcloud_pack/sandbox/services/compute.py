"""Nova, Placement, Neutron, Glance and Cinder, on back ends that need no hardware.

Their tables are always in MariaDB, since Neutron's migrations fail on PostgreSQL.
"""

import json
import signal
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from overcloud_pack.sandbox.rows import Command, Process, Row, Step, launcher, listens, logs, python
from overcloud_pack.sandbox.services import mariadb
from overcloud_pack.sandbox.state import State, find_cache_folder

SERVICES = ("nova", "placement", "neutron", "glance", "cinder")
DATABASES = (*SERVICES, "nova_api", "nova_cell0")
PINS = Path(__file__).resolve().parents[1] / "compute-constraints.txt"
PACKAGES = ("nova", "openstack-placement", "neutron", "glance", "cinder", "cheroot", "PyMySQL")
# Name: CPUs, MB of memory, GB of disk.
FLAVORS = {
    "m1.tiny": (1, 512, 1),
    "m1.small": (1, 2048, 20),
    "m1.medium": (2, 4096, 40),
    "m1.large": (4, 8192, 80),
}
STOCK = {
    "flavors": [
        {"name": name, "vcpus": cpus, "ram": memory, "disk": disk}
        for name, (cpus, memory, disk) in FLAVORS.items()
    ],
    "images": ["debian-12", "debian-13"],
    "network": {
        "name": "public",
        "router:external": True,
        "shared": True,
        "provider:network_type": "flat",
        "provider:physical_network": "public",
    },
    # From the range for benchmarks, which is routed nowhere. The addresses exist only in Neutron's tables.
    "subnet": {"name": "public", "cidr": "198.18.0.0/20", "ip_version": 4, "enable_dhcp": False},
    "volume_types": ["slow", "fast"],
}
# On PYTHONPATH, these two files register a driver as an installed package would.
PORT_DRIVER = {
    "sandbox_ports-0.dist-info/METADATA": "Metadata-Version: 2.1\nName: sandbox_ports\nVersion: 0\n",
    "sandbox_ports-0.dist-info/entry_points.txt": (
        "[neutron.ml2.mechanism_drivers]\nsandbox = sandbox_ports:Driver\n"
    ),
}


def catalog(state: State) -> dict[str, tuple[str, str]]:
    return {
        "compute": ("nova", state.url("nova", "/v2.1")),
        "placement": ("placement", state.url("placement")),
        "network": ("neutron", state.url("neutron")),
        "image": ("glance", state.url("glance")),
        "block-storage": ("cinder", state.url("cinder", "/v3")),
        "volumev3": ("cinderv3", state.url("cinder", "/v3/$(project_id)s")),
        "cloudformation": ("heat-cfn", state.url("heat-cfn", "/v1")),
    }


def _prefix() -> Path:
    return find_cache_folder() / "compute"


def _script(name: str) -> Path:
    return _prefix() / "bin" / name


class _Service:
    """Makes the rows of one service, which share a folder, its files and an environment."""

    def __init__(
        self, state: State, name: str, code: Sequence[str] = (), files: Mapping[str, str] | None = None
    ) -> None:
        self._state = state
        self._name = name
        self.folder = state.folder / name
        self.config = self.folder / ("glance-api.conf" if name == "glance" else f"{name}.conf")
        render = partial(
            state.render, folder=self.folder, prefix=_prefix(), database=partial(mariadb.url, state)
        )
        self._files = {
            self.config.name: render(f"compute/{name}.conf"),
            **{module: render(f"compute/{module}") for module in code},
            **(files or {}),
        }
        self.env = {"PYTHONPATH": str(self.folder), f"OS_{name.upper()}_CONFIG_DIR": str(self.folder)}

    def make_tables(self, *command: str | Path) -> Step:
        urls = [mariadb.url(self._state, name) for name in DATABASES if name.startswith(self._name)]
        return Step(
            name=f"{self._name}-database",
            folder=self.folder,
            command=launcher("tables", *command, interpreter=_script("python")),
            files=self._files,
            env={**self.env, "DATABASES": " ".join(urls)},
            needs=["compute-packages", "mariadb"],
            version=PINS.read_text(),
        )

    def serve_api(self, name: str, module: str, *arguments: str | Path) -> Process:
        port = self._state.port(self._name)
        return Process(
            name=name,
            folder=self.folder,
            command=launcher("wsgi", module, str(port), *arguments, interpreter=_script("python")),
            files=self._files,
            env=self.env,
            needs=[f"{self._name}-database", "mariadb", "rabbitmq", "keystone", "keystone-accounts"],
            ports=[self._name],
            ready=listens(port),
            version=PINS.read_text(),
        )

    def run_daemon(self, name: str, ready: str, needs: Sequence[str] = (), start: Command = ()) -> Process:
        return Process(
            name=name,
            folder=self.folder,
            command=[*(start or [_script(name)]), "--config-file", self.config],
            files=self._files,
            env=self.env,
            needs=[f"{self._name}-database", "mariadb", "rabbitmq", "keystone", "keystone-accounts", *needs],
            ready=logs(ready),
            version=PINS.read_text(),
            stop_signal=signal.SIGINT,  # After SIGTERM they wait for work that may still come.
        )


def _installation() -> Iterator[Row]:
    yield Step(
        name="compute-environment",
        folder=_prefix(),
        command=[python(), "-m", "venv", "--without-pip", _prefix()],
    )
    yield Step(
        name="compute-packages",
        folder=_prefix(),
        # Most of their code is tests and vendors' drivers, which are never imported.
        command=launcher("install", "--no-compile", *PACKAGES),
        files={"constraints.txt": PINS.read_text()},
        needs=["compute-environment"],
    )


def _placement(state: State) -> Iterator[Row]:
    placement = _Service(state, "placement")
    yield placement.make_tables(_script("placement-manage"), "--config-file", placement.config, "db", "sync")
    yield placement.serve_api("placement", "placement.wsgi.api")


def _glance(state: State) -> Iterator[Row]:
    glance = _Service(state, "glance")
    yield glance.make_tables(_script("glance-manage"), "--config-file", glance.config, "db_sync")
    yield glance.serve_api("glance", "glance.wsgi.api")


def _neutron(state: State) -> Iterator[Row]:
    neutron = _Service(state, "neutron", ["sandbox_ports.py"], PORT_DRIVER)
    neutron.env["OS_NEUTRON_CONFIG_FILES"] = neutron.config.name
    yield neutron.make_tables(
        _script("neutron-db-manage"), "--config-file", neutron.config, "upgrade", "heads"
    )
    yield neutron.serve_api("neutron", "neutron.wsgi.api")


def _cinder(state: State) -> Iterator[Row]:
    cinder = _Service(state, "cinder", ["sandbox_volumes.py"])
    yield cinder.make_tables(_script("cinder-manage"), "--config-file", cinder.config, "db", "sync")
    yield cinder.serve_api("cinder-api", "cinder.wsgi.api", "--config-file", cinder.config)
    yield cinder.run_daemon("cinder-scheduler", "Starting cinder-scheduler node")
    yield cinder.run_daemon("cinder-volume", "Driver post RPC initialization completed", ["cinder-scheduler"])


def _nova(state: State) -> Iterator[Row]:
    nova = _Service(state, "nova", ["nova_database.py", "nova_compute.py"])
    nova.env["OS_NOVA_CONFIG_FILES"] = f"{_prefix()}/etc/nova/api-paste.ini;{nova.config.name}"
    nova.env["OS_NOVA_DISABLE_EVENTLET_PATCHING"] = "true"
    yield nova.make_tables(_script("python"), "nova_database.py")
    yield nova.serve_api("nova-api", "nova.wsgi.osapi_compute")
    yield nova.run_daemon("nova-conductor", "Starting conductor node", ["placement"])
    yield nova.run_daemon("nova-scheduler", "Starting scheduler node", ["placement"])
    yield nova.run_daemon(
        "nova-compute",
        "The hypervisor takes servers",
        ["nova-conductor", "placement", "neutron"],
        start=[_script("python"), "nova_compute.py"],
    )


def _stock(state: State) -> Step:
    login = {
        "auth_url": state.url("keystone", "/v3"),
        "username": "admin",
        "password": state.secret("user-admin"),
        "project_name": "admin",
        "user_domain_id": "default",
        "project_domain_id": "default",
    }
    return Step(
        name="compute-stock",
        folder=state.folder / "nova",
        command=launcher("stock", "stock.json"),
        files={"stock.json": json.dumps({"login": login, "urls": dict(catalog(state).values()), **STOCK})},
        needs=["nova-api", "glance", "neutron", "cinder-api"],
    )


def rows(state: State) -> Iterator[Row]:
    yield from _installation()
    for service_rows in (_placement, _glance, _neutron, _cinder, _nova):
        yield from service_rows(state)
    yield _stock(state)
