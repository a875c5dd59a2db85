"""What must hold on every release of Mistral."""

from tests.system.support.doctoring import examine
from tests.system.support.faults import LOST_ACTION, Records, kill, paused
from tests.system.support.plans import PARAMETERS, PlanUnderTest, single_template


def test_doctor_finds_no_fault(sandbox):
    status, found = examine(sandbox, "demo")
    assert status == 0, found


def test_an_edit_outlives_its_executor(sandbox, cloud):
    plan, records = PlanUnderTest(cloud).create(single_template()), Records(sandbox)
    with paused(sandbox, sandbox.store_process):
        execution = plan.start(f"{PARAMETERS}.update", parameters={"Zone": "east"})
        records.await_action(execution)
        kill(sandbox, "mistral-executor")
    sandbox.restart("mistral-executor")
    assert cloud.wait(execution).output["status"] == "SUCCESS"
    assert records.failed_with(execution, LOST_ACTION)
    assert [(entry["revision"], entry["user"]) for entry in plan.history()] == [(2, "demo"), (1, "demo")]
