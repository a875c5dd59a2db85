"""Settings with which a server would not boot, or its agent would never connect."""

import base64

from overcloud_pack.errors import Misconfigured

# Nova counts the user data in base64.
MOST_USER_DATA_BYTES = 65_535


def check_linux_broker(host: str) -> None:
    # The agent takes no brackets in its config, and puts none into the broker's URL.
    if ":" in host:
        raise Misconfigured(
            f"murano-agent on Linux cannot connect to an IPv6 address such as {host}. "
            "Set guest_host in [murano_agent] to a host name, which may resolve to that address."
        )


def check_user_data(user_data: str) -> None:
    size = len(base64.b64encode(user_data.encode()))
    if size > MOST_USER_DATA_BYTES:
        raise Misconfigured(
            f"The agent's user data would be {size} bytes in base64, and Nova takes {MOST_USER_DATA_BYTES}. "
            "It holds all of ca_certs in [murano_agent], so name a file with only the broker's authorities."
        )
