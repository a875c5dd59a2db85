"""Do keystone-manage's four set-up commands with one import of Keystone: ``URL REGION``."""

import os
import sys
from pathlib import Path

from keystone.cmd import bootstrap
from keystone.common import fernet_utils
from keystone.common.sql import upgrades
from keystone.server import configure


def main() -> None:
    url, region = sys.argv[1:]
    del sys.argv[1:]
    configure(config_files=["keystone.conf"])
    upgrades.offline_sync_database_to_version()
    for name in ("token-keys", "credential-keys"):
        keys = fernet_utils.FernetUtils(str(Path(name).resolve()), 3, name)
        keys.create_key_directory()
        keys.initialize_key_repository()

    first = bootstrap.Bootstrapper()
    first.admin_username = first.project_name = first.admin_role_name = "admin"
    first.admin_password = os.environ["ADMIN_PASSWORD"]
    first.service_name = "keystone"
    first.region_id = region
    first.public_url = first.internal_url = first.admin_url = url
    first.bootstrap()


if __name__ == "__main__":
    main()
