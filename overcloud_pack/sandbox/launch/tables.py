"""Run a command that makes tables in the MariaDB databases whose URLs $DATABASES lists: ``COMMAND...``.

MariaDB cannot undo half a migration. So if the first run was interrupted, the next one starts from nothing.
"""

import os
import subprocess
import sys
from pathlib import Path

import sqlalchemy

UNFINISHED = Path(".first-migration-unfinished")


def main() -> None:
    engines = [sqlalchemy.create_engine(url) for url in os.environ["DATABASES"].split()]
    if UNFINISHED.exists():
        for engine in engines:
            with engine.connect() as connection:
                connection.exec_driver_sql(f"CREATE OR REPLACE DATABASE {engine.url.database}")
    elif not any(sqlalchemy.inspect(engine).get_table_names() for engine in engines):
        UNFINISHED.touch()
    if status := subprocess.call(sys.argv[1:]):
        sys.exit(status)
    UNFINISHED.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
