"""Write Swift's rings into the working folder, with a replica for each port: ``HOST KIND=PORT,PORT...``."""

import sys
from pathlib import Path

from swift.common.ring import RingBuilder


def main() -> None:
    host, *rings = sys.argv[1:]
    for kind, listed in (ring.split("=") for ring in rings):
        ports = listed.split(",")
        builder = RingBuilder(part_power=4, replicas=len(ports), min_part_hours=1)
        for zone, port in enumerate(ports, 1):
            disk = f"disk{zone}" if len(ports) > 1 else "disk"
            Path("devices", disk).mkdir(parents=True, exist_ok=True)
            builder.add_dev(
                {"region": 1, "zone": zone, "ip": host, "port": int(port), "device": disk, "weight": 1}
            )
        builder.rebalance()
        builder.get_ring().save(f"{kind}.ring.gz")


if __name__ == "__main__":
    main()
