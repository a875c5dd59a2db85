"""Deploys random changes, and holds each preview to what Nova, Neutron and Cinder then do.

Run some seeds on a sandbox that has compute: python -m tests.compute.judging CHANGES SEED...
"""

import copy
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import tests.conftest  # noqa: F401  It loads eventlet before any thread can.
from overcloud_pack.sandbox import Sandbox
from tests.compute.random_shops import RandomShop
from tests.compute.tenant import PRECIOUS, ComputeTenant, find_lost

SIDE_BY_SIDE = 3
REFUSALS = ("StackRejected", "DeploymentRefused")


class Trial:
    """One seed's changes to one project. `faults` has whatever the pack got wrong."""

    def __init__(self, tenant, seed):
        self.counts, self.faults = Counter(), []
        self._tenant, self._seed, self._shop = tenant, seed, RandomShop(seed)
        self._site = tenant.deploy_new(self._shop.files())
        self._what = ""

    def run(self, changes):
        shop, former, has_failed = self._shop, None, False
        for number in range(changes):
            recovers, before = has_failed, copy.deepcopy(shop.settings)
            change = shop.recover(former) if recovers else shop.change()
            former, self._what = before, f"seed {self._seed}, change {number} ({change.text})"
            outcome = self._try(change)
            self.counts.update(["changes", outcome])
            print(f"{self._what}: {outcome}", flush=True)
            has_failed = outcome == "failed in Heat"
            if recovers and outcome != "deployed":
                self.counts["stacks that Heat could not mend"] += 1
                self._start_again()
                has_failed = False
            elif outcome == "rejected":
                shop.settings = former

    def _start_again(self):
        self._site.undeploy()
        self._shop.settings |= {"removed": [], "fails_after": None}
        self._site = self._tenant.deploy_new(self._shop.files())

    def _try(self, change):
        self._site.push(self._shop.files(), keep_settings=False)
        if change.quota:
            held = self._tenant.servers() if change.quota == "instances" else self._tenant.volumes()
            self._tenant.limit(**{change.quota: len(held)})
        try:
            return self._preview_and_deploy(change)
        finally:
            if change.quota:
                self._tenant.limit()

    def _preview_and_deploy(self, change):
        site = self._site
        preview, error = site.project.attempt("tripleo.deployment.preview", container=site.name)
        if error:
            return self._judge_rejection(change, error)
        if change.is_doomed:
            self._fault("the preview did not refuse what cannot work")
        error, lost = self._deploy(preview, allow_destroy=False)
        if preview["needs_allow_destroy"] != (_code(error) == "DeploymentRefused"):
            self._fault(f"the preview's needs_allow_destroy was wrong: {error}")
        is_restricted = error and "restricted" in error["message"]
        if _code(error) == "DeploymentRefused" or is_restricted:
            self.counts["refused by Heat's restriction" if is_restricted else "refused for losses"] += 1
            preview = site.preview() if is_restricted else preview
            error, lost = self._deploy(preview, allow_destroy=True)
            if not lost and not error:
                self._note_needless([(loss["path"], loss["effect"]) for loss in preview["destroys"]])
        if error:
            print(f"{self._what}: {error['code']}: {error['message'][:300]}", flush=True)
        return "failed in Heat" if error else "deployed"

    def _judge_rejection(self, change, error):
        before = self._tenant.inventory()
        deployment = self._site.deploy(allow_destroy=True)
        if not {error["code"], deployment.code} <= {*REFUSALS}:
            self._fault(f"the preview failed with {error}, and the deployment with {deployment.error}")
        if self._tenant.inventory() != before:
            self._fault("a refused deployment changed something")
        if not (change.is_doomed or change.is_bound_to_fail):
            self._note_needless(error["message"])
        return "rejected"

    def _deploy(self, preview, allow_destroy):
        tenant = self._tenant
        before, paths = tenant.inventory(), tenant.paths(self._site.name)
        error = self._site.deploy(preview_id=preview["preview_id"], allow_destroy=allow_destroy).error
        after = tenant.inventory()
        lost = find_lost(before, after)
        losses = {loss["physical_id"]: loss for loss in preview["destroys"]}
        effects = {
            entry["path"]: entry["effect"]
            for kind in ("updated", "replaced", "deleted")
            for entry in preview["resource_changes"][kind]
        }
        went_with_its_subnet = any(before[key].kind == "subnet" and key in losses for key in lost)
        for key, thing in before.items():
            effect, name = effects.get(paths.get(key)), f"{thing.kind} {paths.get(key, thing.name)} ({key})"
            gone_addresses = thing.addresses - after[key].addresses if key in after else set()
            if key in lost and thing.kind in PRECIOUS:
                self.counts[f"{thing.kind}s {'erased' if key in after else 'deleted'}"] += 1
                self._expect(key in losses, f"{name} was lost, and not listed; its effect was {effect}")
                self._expect(allow_destroy, f"{name} was lost without the flag")
            elif key in lost:
                self._expect(key in losses or effect in ("replaced", "deleted"), f"{name} went unlisted")
            elif after[key].resizes > thing.resizes:
                self.counts["servers resized"] += 1
                self._expect(key in losses or effect == "interrupted", f"{name} was resized as {effect}")
            elif gone_addresses and thing.kind == "port":
                self.counts["addresses changed"] += 1
                # The old revision would bring back an address that it names, and no other.
                is_shown = key in losses or (effect and (went_with_its_subnet or paths[key] == "db_port"))
                self._expect(is_shown, f"{name} lost {set(gone_addresses)} as {effect}")
                self._expect(allow_destroy or paths.get(key) == "db_port", f"{name} moved without the flag")
                lost.add(key)
        for key in () if error else (losses.keys() & before.keys()) - lost:
            self._expect(not losses[key]["certain"], f"{losses[key]['path']} was a certain loss, and stayed")
            self.counts["possible losses that stayed"] += 1
        return error, lost

    def _expect(self, holds, fault):
        if not holds:
            self._fault(fault)

    def _fault(self, text):
        self.faults.append(f"{self._what}: {text}")
        print(f"FAULT {self.faults[-1]}\n  {self._shop.settings}", flush=True)

    def _note_needless(self, cause):
        self.counts["needless refusals"] += 1
        print(f"NEEDLESS {self._what}: {cause}\n  {self._shop.settings}", flush=True)


def _code(error):
    return error and error["code"]


def try_seeds(sandbox, seeds, changes):
    """The counts and the faults of all of them, each in a project of its own."""

    def try_seed(seed):
        with ComputeTenant(sandbox) as tenant:
            trial = Trial(tenant, seed)
            trial.run(changes)
        return trial

    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        trials = list(pool.map(try_seed, seeds))
    counts = sum((trial.counts for trial in trials), Counter())
    print("\n".join(f"{count:5} {what}" for what, count in sorted(counts.items())))
    return counts, [fault for trial in trials for fault in trial.faults]


if __name__ == "__main__":
    _, found = try_seeds(Sandbox(), [int(seed) for seed in sys.argv[2:]], int(sys.argv[1]))
    sys.exit("\n".join(found) or None)
