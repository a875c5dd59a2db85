"""Small projects like the shop example, and seeded changes to them."""

import random
from dataclasses import dataclass

import yaml

IMAGES = ("debian-12", "debian-13")
VERSION = {"heat_template_version": "2021-04-16"}
SIZES = ("data_size", "db_size", "archive_size")
# Each setting's values. A project starts with one of them, and a change picks another.
CHOICES = {
    "image": IMAGES,
    "image_policy": ("REBUILD", "REPLACE"),
    "flavor": ("m1.tiny", "m1.small"),
    "prefix": ("web", "www"),
    "tier": ("front", "edge"),
    "key": ("k1", "k2"),
    "text": ("one", "two", "three"),
    "text_policy": ("REPLACE", "IGNORE", "REBUILD"),
    "data_type": ("slow", "fast"),
    "octet": (1, 2),
    "http_port": (80, 8080),
    "ssh_from": ("192.0.2.0/24", "198.51.100.0/24"),
    "has_db": (True, False),
    "db_image": IMAGES,
    "db_flavor": ("m1.tiny", "m1.small"),
    "db_host": (250, 251),
    "db_key": ("k1", "k2"),
    "db_takes_volume": (False, True),
    "has_solo": (True, False),
    "solo_image": IMAGES,
    "solo_networks": (["side"], ["lan"], ["side", "lan"]),
    "solo_text": ("one", "two"),
    "solo_takes_volume": (True, False),
    "has_archive": (True, False),
    "archive_policy": ("Retain", "Delete"),
    "archive_image": (None, *IMAGES),
    "spare_policy": ("AUTO", "REPLACE_ALWAYS"),
    "spare_subnet": ("side_subnet", "side_subnet_2"),
}
# These make sense only while their resource is there.
OWNERS = {"db": "has_db", "solo": "has_solo", "archive": "has_archive"}
# Heat makes a replacement first, and the volume is still in use then.
IMPOSSIBLE = ("db_key", "db_takes_volume", "solo_takes_volume", "solo_text")


def _ref(name):
    return {"get_resource": name}


def _param(name):
    return {"get_param": name}


def _resource(kind, **properties):
    given = {name: value for name, value in properties.items() if value is not None}
    return {"type": f"OS::{kind}", "properties": given}


@dataclass(frozen=True)
class Change:
    text: str
    is_doomed: bool = False
    """Whether Heat or a service would fail it, for a cause that can be known beforehand."""
    quota: str | None = None
    """What the project may have no more of."""
    is_bound_to_fail: bool = False
    """Whether it fails in a way that the preview need not foresee. A refusal is not needless then."""


class RandomShop:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.settings = {name: chance.choice(values) for name, values in CHOICES.items()}
        self.settings |= dict.fromkeys(SIZES, 2)
        self.settings |= {"count": 1, "removed": [], "fails_after": None, "spare_policy": "AUTO"}
        self.settings |= {"has_floating_ips": chance.random() < 0.5, "solo_has_volume": chance.random() < 0.5}
        self._deck = []

    def change(self):
        """Draws from a shuffled deck, so that a short run has every kind of change too."""
        # If it stayed, every later change would need the flag, and no needless refusal could show.
        self.settings["spare_policy"] = "AUTO"
        while True:
            if not self._deck:
                self._deck = [*CHOICES, *SIZES, "image", "text", "text", "grow", "grow", "shrink", "remove"]
                self._deck += ["smaller volume", "wrong image", "low quota", "failure", "failure", "failure"]
                self.chance.shuffle(self._deck)
            if change := self._apply(self._deck.pop()):
                return change

    def _apply(self, kind):
        settings, chance = self.settings, self.chance
        if not settings.get(OWNERS.get(kind.partition("_")[0]), True):
            return None
        if kind in CHOICES:
            if kind == "solo_takes_volume" and not settings["solo_has_volume"]:
                return None
            is_doomed = kind in IMPOSSIBLE and (kind.startswith("db") or settings["solo_has_volume"])
            value = chance.choice([value for value in CHOICES[kind] if value != settings[kind]])
            # Nova shrinks no root disk. To rebuild for user data, Heat sends that in the image's place.
            fails = (kind, value) == ("flavor", "m1.tiny") or (kind, settings["text_policy"]) == (
                "text",
                "REBUILD",
            )
            return Change(self._set(kind, value), is_doomed, is_bound_to_fail=fails)
        if kind in SIZES:
            return Change(self._set(kind, settings[kind] + 1))
        if kind in ("grow", "shrink"):
            count = settings["count"] + (1 if kind == "grow" else -1)
            return Change(self._set("count", count)) if 1 <= count <= 2 else None
        if kind == "remove":
            first = min({*range(len(settings["removed"]) + 1)} - {*settings["removed"]})
            settings["count"] = 1
            return Change(self._set("removed", [*settings["removed"], first]))
        if kind == "smaller volume":
            return Change(self._set("data_size", settings["data_size"] - 1), is_doomed=True)
        if kind == "wrong image":
            return Change(self._set("image", "debian-31"), is_doomed=True)
        if kind == "low quota":
            quota = chance.choice(["instances", "volumes"])
            return Change(
                f"{self._set('count', settings['count'] + 1)} without {quota} to spare", True, quota
            )
        other = self._apply(
            chance.choice(["image", "flavor", "key", "text", "grow", "shrink", "has_archive"])
        )
        failure = self._set("fails_after", chance.choice(["lan", "web"]))
        return Change(
            f"{other.text}, {failure}" if other else failure,
            is_bound_to_fail=bool(other and other.is_bound_to_fail),
        )

    def _set(self, name, value):
        text = f"{name}: {self.settings[name]} -> {value}"
        self.settings[name] = value
        return text

    def recover(self, former):
        """After a failed update: try again without its cause, or take the change back."""
        settings = self.settings
        if settings["fails_after"] and self.chance.random() < 0.5:
            return Change(self._set("fails_after", None))
        # What may have grown cannot shrink again.
        lasting = [*SIZES, "removed", *(["flavor"] if settings["flavor"] == "m1.small" else [])]
        self.settings = {**former, **{name: settings[name] for name in lasting}}
        return Change("undo")

    def files(self):
        settings = self.settings
        parameters = {name: {"type": "string"} for name in ("image", "flavor", "key", "text")}
        resources = self._networks() | self._web() | self._db() | self._solo() | self._others()
        documents = {
            "main.yaml": {**VERSION, "parameters": parameters, "resources": resources},
            "web.yaml": self._member(),
            "plan-environment.yaml": {
                "template": "main.yaml",
                "parameter_defaults": {name: settings[name] for name in parameters},
            },
        }
        return {name: yaml.safe_dump(document).encode() for name, document in documents.items()}

    @property
    def fixed_address(self):
        return f"10.{self.settings['octet']}.0.{self.settings['db_host']}"

    def _networks(self):
        settings = self.settings
        prefix, port = f"10.{settings['octet']}.0", settings["http_port"]
        resources = {
            "lan": _resource("Neutron::Net"),
            "lan_subnet": _resource(
                "Neutron::Subnet",
                network=_ref("lan"),
                cidr=f"{prefix}.0/24",
                allocation_pools=[{"start": f"{prefix}.10", "end": f"{prefix}.200"}],
            ),
            "side": _resource("Neutron::Net"),
            "side_subnet": _resource("Neutron::Subnet", network=_ref("side"), cidr="10.8.0.0/24"),
            "side_subnet_2": _resource("Neutron::Subnet", network=_ref("side"), cidr="10.9.0.0/24"),
            "http": _resource(
                "Neutron::SecurityGroup",
                rules=[{"protocol": "tcp", "port_range_min": port, "port_range_max": port}],
            ),
            "admin": _resource("Neutron::SecurityGroup"),
            "ssh": _resource(
                "Neutron::SecurityGroupRule",
                security_group=_ref("admin"),
                protocol="tcp",
                remote_ip_prefix=settings["ssh_from"],
            ),
        }
        if settings["has_floating_ips"]:
            resources["router"] = _resource("Neutron::Router", external_gateway_info={"network": "public"})
            resources["uplink"] = _resource(
                "Neutron::RouterInterface", router=_ref("router"), subnet=_ref("lan_subnet")
            )
        return resources

    def _web(self):
        settings = self.settings
        properties = {
            **{name: _param(name) for name in ("image", "flavor", "key", "text")},
            **{name: _ref(name) for name in ("lan", "lan_subnet", "http")},
            "name": f"{settings['prefix']}-%index%",
        }
        group = _resource(
            "Heat::ResourceGroup",
            count=settings["count"],
            removal_policies=[{"resource_list": [str(index) for index in settings["removed"]]}],
            resource_def={"type": "web.yaml", "properties": properties},
        )
        return {"web": {**group, "depends_on": ["uplink"] if settings["has_floating_ips"] else []}}

    def _member(self):
        settings = self.settings
        resources = {
            "port": _resource(
                "Neutron::Port",
                network=_param("lan"),
                fixed_ips=[{"subnet": _param("lan_subnet")}],
                security_groups=[_param("http")],
            ),
            "server": _resource(
                "Nova::Server",
                name=_param("name"),
                image=_param("image"),
                image_update_policy=settings["image_policy"],
                flavor=_param("flavor"),
                key_name=_param("key"),
                metadata={"tier": settings["tier"]},
                networks=[{"port": _ref("port")}],
                user_data_format="RAW",
                user_data={"str_replace": {"template": "say TEXT", "params": {"TEXT": _param("text")}}},
                user_data_update_policy=settings["text_policy"],
            ),
            "data": _resource(
                "Cinder::Volume", size=settings["data_size"], volume_type=settings["data_type"]
            ),
            "attachment": _resource(
                "Cinder::VolumeAttachment", instance_uuid=_ref("server"), volume_id=_ref("data")
            ),
        }
        if settings["has_floating_ips"]:
            resources["ip"] = _resource(
                "Neutron::FloatingIP", floating_network="public", port_id=_ref("port")
            )
        names = ("name", "image", "flavor", "key", "text", "lan", "lan_subnet", "http")
        return {**VERSION, "parameters": {name: {"type": "string"} for name in names}, "resources": resources}

    def _db(self):
        """Its volume and its port stay in the template when the server leaves."""
        settings = self.settings
        fixed = {"subnet": _ref("lan_subnet"), "ip_address": self.fixed_address}
        disk = {"volume_id": _ref("db_root"), "boot_index": 0}
        resources = {
            "db_root": _resource("Cinder::Volume", size=settings["db_size"], image=settings["db_image"]),
            "db_port": _resource("Neutron::Port", network=_ref("lan"), fixed_ips=[fixed]),
        }
        if settings["has_db"]:
            resources["db"] = _resource(
                "Nova::Server",
                name="db",
                flavor=settings["db_flavor"],
                key_name=settings["db_key"],
                networks=[{"port": _ref("db_port")}],
                block_device_mapping_v2=[{**disk, "delete_on_termination": settings["db_takes_volume"]}],
            )
        return resources

    def _solo(self):
        """A server for which Heat makes the ports, with its user data in a resource of its own."""
        settings = self.settings
        if not settings["has_solo"]:
            return {}
        disk = {"volume_id": _ref("scratch"), "boot_index": -1}
        disks = [{**disk, "delete_on_termination": settings["solo_takes_volume"]}]
        return {
            **({"scratch": _resource("Cinder::Volume", size=1)} if settings["solo_has_volume"] else {}),
            "config": _resource("Heat::CloudConfig", cloud_config={"final_message": settings["solo_text"]}),
            "solo": _resource(
                "Nova::Server",
                name="solo",
                image=settings["solo_image"],
                flavor="m1.tiny",
                networks=[{"subnet": _ref(f"{name}_subnet")} for name in settings["solo_networks"]],
                block_device_mapping_v2=disks if settings["solo_has_volume"] else None,
                user_data_format="RAW",
                user_data=_ref("config"),
            ),
        }

    def _others(self):
        settings = self.settings
        resources = {
            "spare": _resource(
                "Neutron::Port",
                network=_ref("side"),
                fixed_ips=[{"subnet": _ref(settings["spare_subnet"])}],
                replacement_policy=settings["spare_policy"],
            )
        }
        if settings["has_archive"]:
            archive = _resource(
                "Cinder::Volume", size=settings["archive_size"], image=settings["archive_image"]
            )
            resources["archive"] = {**archive, "deletion_policy": settings["archive_policy"]}
        if settings["fails_after"]:
            failing = _resource("Heat::TestResource", fail=True, action_wait_secs={"create": 0})
            resources["failure"] = {**failing, "depends_on": settings["fails_after"]}
        return resources
