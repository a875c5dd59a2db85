"""The source releases of TripleO's templates, downloaded with pip on first use."""

import fcntl
import hashlib
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

SHA256 = {
    "8.4.1": "9c4800e6e0d9cdaa95c90e4f5db7612960ef267eba88804df117fc651d98f5d9",
    "11.6.0": "c70061e2388fe28ed591a07651452b674f88eeb797acaf7f50b8dc41b2916ba2",
    "14.3.0": "91359ad8a83c99d0fa257abcaed9fb6bd36f876d76c2473e824f07d6ce87974e",
    "18.0.0": "09026a2ace181b1a2eeddb941504add4a10429a391bd265b4c04571f131b8b89",
}
VERSIONS = tuple(SHA256)
CACHE = Path(
    os.environ.get("OVERCLOUD_PACK_TREES") or Path(__file__).parents[1] / ".cache" / "trees"
).absolute()

_PROJECT = "tripleo-heat-templates"


def archive(version: str) -> Path:
    """The release's .tar.gz."""
    path = CACHE / f"{_PROJECT}-{version}.tar.gz"
    with _scratch() as scratch:
        if not path.exists() or hashlib.sha256(path.read_bytes()).hexdigest() != SHA256[version]:
            _download(version, scratch).replace(path)
    return path


def tree(version: str) -> Path:
    """The unpacked release. All tests share it: copy it before changing it."""
    path = CACHE / f"{_PROJECT}-{version}"
    packed = archive(version)
    with _scratch() as scratch:
        if not path.exists():
            with tarfile.open(packed) as tar:
                # The checksum vouches for the members.
                tar.extraction_filter = lambda member, _: member
                tar.extractall(scratch)
            (scratch / path.name).rename(path)
    return path


@contextmanager
def _scratch():
    """A folder to work in, held by one process at a time."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock, tempfile.TemporaryDirectory(dir=CACHE) as folder:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Path(folder)


def _download(version, folder):
    """The wheels hold no templates. pip runs a source release's setup.py, which needs an old setuptools."""
    requirements, constraints = folder / "requirements.txt", folder / "constraints.txt"
    requirements.write_text(f"{_PROJECT}=={version} --hash=sha256:{SHA256[version]}\n")
    constraints.write_text("setuptools==60.10.0\n")
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", _PROJECT]
    # pip 25.3 and later take the second variable for builds; earlier ones take the first.
    environment = {**os.environ, "PIP_CONSTRAINT": str(constraints), "PIP_BUILD_CONSTRAINT": str(constraints)}
    # Without this, Debian's pip 23.0 runs setup.py with whatever setuptools is installed.
    environment["PIP_USE_PEP517"] = "1"
    done = subprocess.run(
        [*command, "--requirement", requirements, "--dest", folder],
        env=environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    if done.returncode:
        raise RuntimeError(f"pip cannot download {_PROJECT} {version}:\n{done.stdout}{done.stderr}")
    return next(folder.glob("*.tar.gz"))
