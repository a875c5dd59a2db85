"""Files for plans under test."""

import io
import tarfile
from pathlib import Path

import yaml

from tripleo_actions.plan.archives import archive

EXAMPLES = Path(__file__).parents[2] / "examples"
# With these, a plain template gets TripleO's passwords and added values.
TRIPLEO_RULES = {"plan-environment.yaml": b"plan_rules: tripleo\n"}


def example(name="two-tier"):
    return archive.read_folder(EXAMPLES / name)


def single_template(resources=None, **sections):
    """The files of a plan that is one Heat template."""
    template = {"heat_template_version": "rocky", "resources": resources or {}, **sections}
    return {"overcloud.yaml": yaml.safe_dump(template).encode()}


def tarball(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return packed.getvalue()
