"""A Debian image with cloud-init and no agent. Its own folder of wheels stands in for a mirror."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from murano_actions import boot

FOLDER = Path(__file__).parents[2] / ".cache" / "vms"
DISK, KERNEL, INITRD = (FOLDER / name for name in ("disk.raw", "vmlinuz", "initrd.img"))
PROGRAMS = ("mmdebstrap", "qemu-system-x86_64", "qemu-img", "genisoimage", "socat")
PACKAGES = (
    "systemd,systemd-sysv,udev,dbus,cloud-init,ifupdown,isc-dhcp-client,iproute2,linux-image-cloud-amd64,"
    "python3-venv,git,subversion,ca-certificates"
)
FILES = {
    # Otherwise cloud-init asks the metadata addresses.
    "etc/cloud/cloud.cfg.d/99-seed-only.cfg": "datasource_list: [NoCloud, None]\n"
    "apt: {preserve_sources_list: true}\nssh_genkeytypes: []\n",
    "etc/pip.conf": "[global]\nno-index = true\nfind-links = /wheels\ncompile = false\n",
    "etc/apt/sources.list": "",
    "etc/fstab": "/dev/vda / ext4 defaults 0 0\n",
}


def run(*words):
    subprocess.run(list(map(str, words)), check=True)


def build():
    missing = [name for name in PROGRAMS if not shutil.which(name)]
    assert not missing, "apt-get install mmdebstrap qemu-system-x86 qemu-utils genisoimage socat"
    if DISK.exists():
        return
    assert os.geteuid() == 0, "Building the image needs root."
    root = FOLDER / "root"
    shutil.rmtree(root, ignore_errors=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    run("mmdebstrap", "--quiet", "--variant=minbase", f"--include={PACKAGES}", "bookworm", root)
    for path, text in FILES.items():
        (root / path).write_text(text)
    constraints = FOLDER / "constraints.txt"
    bounds = Path(boot.__file__).parent / "templates/constraints.txt.j2"
    constraints.write_text(bounds.read_text().partition("#}")[2])
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "-q",
        "-w",
        root / "wheels",
        "-c",
        constraints,
        boot.TESTED_AGENT,
    )
    for copy in (KERNEL, INITRD):
        shutil.copy(next(root.glob(f"boot/{copy.name}-*")), copy)
    draft = DISK.with_suffix(".new")
    run("/sbin/mkfs.ext4", "-q", "-F", "-d", root, draft, "3G")
    draft.rename(DISK)
    shutil.rmtree(root)
