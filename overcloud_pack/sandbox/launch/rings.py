"""Write Swift's one-replica rings into the working folder: ``HOST KIND=PORT...``."""

import sys
from pathlib import Path

from swift.common.ring import RingBuilder


def main() -> None:
    host, *rings = sys.argv[1:]
    Path("devices/disk").mkdir(parents=True, exist_ok=True)
    for kind, port in (ring.split("=") for ring in rings):
        builder = RingBuilder(part_power=4, replicas=1, min_part_hours=1)
        builder.add_dev(
            {"region": 1, "zone": 1, "ip": host, "port": int(port), "device": "disk", "weight": 1}
        )
        builder.rebalance()
        builder.get_ring().save(f"{kind}.ring.gz")


if __name__ == "__main__":
    main()
