import base64
import json

import pytest

from tests.formats.stored import FOLDER, PLAN, digests
from tests.support.recovery_contract import RecoveryContract
from tests.support.swift import cold
from tripleo_actions.store.names import BACKUPS


class TestInMemory(RecoveryContract):
    @pytest.fixture
    def project(self, memory):
        return memory


@pytest.mark.sweep
class TestWhereBulkDropsMetadata(RecoveryContract):
    @pytest.fixture
    def project(self, memory):
        memory.swift.bulk_keeps_metadata = False
        return memory


@pytest.mark.parametrize("lost", [PLAN, f"{PLAN}.revisions"])
def test_a_plan_of_the_first_release_is_repaired_with_every_revision(memory, lost):
    stored = json.loads((FOLDER / "0.1.json").read_text())
    for container in {PLAN, f"{PLAN}.revisions", BACKUPS} - {lost}:
        memory.swift.put_container(container, stored["containers"][container]["metadata"])
        for name, entry in stored["containers"][container]["objects"].items():
            memory.swift.put(container, name, base64.b64decode(entry["base64"]), entry["metadata"])
    assert memory.run("tripleo.maintenance.repair", container=PLAN)["lost"] == []
    fresh, expected = memory.using(swift=cold(memory.swift)), stored["expected"][PLAN]["files"]
    assert {number: digests(fresh.export(PLAN, revision=number)) for number in expected} == expected
    assert memory.swift.listing(f"{PLAN}.revisions", "deployments/")


def test_a_plan_that_vanished_meanwhile_is_skipped(memory):
    outcomes = {"gone": {"status": "SKIPPED"}, "kept": {"status": "SUCCESS"}}
    message = memory.run("tripleo.maintenance.sum_up", what="Backups", outcomes=outcomes)["message"]
    assert message == "Backups: 1 done, none failed. Skipped, as they are deleted or busy: gone."
