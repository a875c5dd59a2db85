"""What the guard adds to an update. Run: python -m tests.bench.guard [PLAN]

PLAN is a deployed plan in the sandbox that has the parameter TimeZone. By default it is the two-tier example.
"""

import sys
import time
import uuid

from overcloud_pack.sandbox import Sandbox
from tests.support.deploying import DEPLOY_PLAN, Site
from tests.support.files import example
from tests.support.project import Project


def measure(site):
    site.set(TimeZone=f"Zone/{uuid.uuid4().hex[:6]}")
    began = time.perf_counter()
    deployment = site.start(DEPLOY_PLAN).run(1)
    claimed = time.perf_counter()
    deployment.run(1)
    guarded = time.perf_counter()
    deployment.run(pause=1)
    if deployment.error:
        sys.exit(deployment.error["message"])
    guard, whole = guarded - claimed, time.perf_counter() - began
    print(f"{site.name}: the guard took {guard:.1f} s of {whole:.1f} s ({guard / whole:.0%}).")
    print(deployment.results["guard"]["message"])


def main():
    project = Project.on_services(Sandbox().client().session)
    if sys.argv[1:]:
        measure(Site(project, sys.argv[1]))
        return
    site = Site(project, f"guard-{uuid.uuid4().hex[:8]}", pause=1).create(example())
    site.deploy()
    measure(site)
    site.undeploy()
    site.run("tripleo.plan.delete")


if __name__ == "__main__":
    main()
