"""Run a PostgreSQL program, which refuses root, with the working folder open as descriptor 9.

Through /proc/self/fd/9 another user reaches that folder even inside root's private home.
"""

import os
import pwd
import sys
from pathlib import Path

FOLDER_DESCRIPTOR = 9


def main() -> None:
    os.dup2(os.open(".", os.O_RDONLY), FOLDER_DESCRIPTOR)
    if os.getuid() == 0:
        user = pwd.getpwnam("nobody")
        for path in [Path(), *Path().glob("password")]:
            os.chown(path, user.pw_uid, user.pw_gid)
        os.setgroups([])
        os.setgid(user.pw_gid)
        os.setuid(user.pw_uid)
    os.chdir("/")
    os.execv(sys.argv[1], sys.argv[1:])


if __name__ == "__main__":
    main()
