"""A QEMU server that reaches only the broker and one other guest."""

import subprocess

import yaml

from tests.vms import image

# Inside QEMU's own network, where it is forwarded to the sandbox's broker.
BROKER = "10.0.2.100"
FIRST_ADDRESS = "10.0.2.15"


class Guest:
    def __init__(self, folder, name, address, user_data, broker_port, own_port, peer_port):
        folder.mkdir()
        self.console = folder / "console.log"
        cards = {"eth0": FIRST_ADDRESS, "eth1": address}
        seed = {
            "user-data": user_data,
            "meta-data": yaml.safe_dump({"instance-id": folder.name, "local-hostname": name}),
            "network-config": yaml.safe_dump(
                {"version": 2, "ethernets": {card: {"addresses": [f"{ip}/24"]} for card, ip in cards.items()}}
            ),
        }
        for file, text in seed.items():
            (folder / file).write_text(text)
        disk, iso = folder / "disk.qcow2", folder / "seed.iso"
        image.run("genisoimage", "-quiet", "-V", "cidata", "-J", "-r", "-o", iso, *(folder / f for f in seed))
        image.run("qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", image.DISK, disk)
        forward = f"guestfwd=tcp:{BROKER}:{broker_port}-cmd:socat - TCP:127.0.0.1:{broker_port}"
        options = [
            ("-accel", "tcg"),
            ("-cpu", "max"),
            ("-m", "768"),
            ("-display", "none"),
            ("-serial", f"file:{self.console}"),
            ("-kernel", image.KERNEL),
            ("-initrd", image.INITRD),
            ("-append", "root=/dev/vda rw console=ttyS0 net.ifnames=0"),
            ("-drive", f"file={disk},if=virtio"),
            ("-drive", f"file={iso},if=virtio,format=raw,readonly=on"),
            ("-device", "virtio-rng-pci"),
            ("-netdev", f"user,id=out,restrict=on,ipv6=off,{forward}"),
            ("-device", "virtio-net-pci,netdev=out"),
            ("-netdev", f"socket,id=peer,udp=127.0.0.1:{peer_port},localaddr=127.0.0.1:{own_port}"),
            ("-device", f"virtio-net-pci,netdev=peer,mac=52:54:00:00:01:{address.rpartition('.')[2]}"),
        ]
        words = [str(word) for option in options for word in option]
        self._process = subprocess.Popen(["qemu-system-x86_64", *words], stdin=subprocess.DEVNULL)

    def power_off(self):
        self._process.kill()
        self._process.wait()
