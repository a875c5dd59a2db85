"""Real work for the fault suite. Each kind starts executions, and later lists what is wrong with them."""

import uuid
from collections import Counter

from tests.system.support import plans
from tests.system.support.agents import workflow
from tests.system.support.faults import noting_plan, stack_operations, start_once
from tests.system.support.plans import DEPLOYMENT, PARAMETERS, PLANS, REVISIONS, PlanUnderTest


def _revisions_by_execution(plan):
    revisions = plan.run(f"{REVISIONS}.history", limit=500)["revisions"]
    return Counter(revision["execution"] for revision in revisions)


class Edits:
    """Each sets a parameter of its own in one of two plans, so that they contend for the locks."""

    name = "edit"

    def __init__(self, cloud):
        self._cloud = cloud
        self._plans = [PlanUnderTest(cloud).create() for _ in range(2)]
        self._asked = {}

    def start(self):
        number = len(self._asked)
        plan, values = self._plans[number % 2], {f"Edit{number}": number}
        execution = start_once(
            self._cloud, f"{PARAMETERS}.update", container=plan.name, parameters=values, validate=False
        )
        self._asked[execution.id] = plan, number
        return execution

    def violations(self, ended):
        made = {plan: _revisions_by_execution(plan) for plan in self._plans}
        stored = {plan: plan.data()["parameter_defaults"] for plan in self._plans}
        for execution in ended:
            plan, number = self._asked[execution.id]
            if made[plan][execution.id] != 1 or stored[plan].get(f"Edit{number}") != number:
                yield f"edit {number} has {made[plan][execution.id]} revisions, or its value is gone"
        for plan in self._plans:
            if plan.export()["plan-environment.yaml"] != plan.read("plan-environment.yaml"):
                yield f"the objects of {plan.name} are not its last revision"


class Imports:
    name = "import"

    def __init__(self, cloud):
        self._cloud = cloud
        self._files = plans.single_template() | {f"files/{n}.txt": b"%d" % n for n in range(10)}
        self._source = plans.source(cloud, self._files)
        self._asked = {}

    def start(self):
        plan = PlanUnderTest(self._cloud)
        execution = start_once(
            self._cloud, f"{PLANS}.import_deployment_plan", container=plan.name, source_url=self._source
        )
        self._asked[execution.id] = plan
        return execution

    def violations(self, ended):
        for execution in ended:
            plan = self._asked[execution.id]
            if _revisions_by_execution(plan) != {execution.id: 1} or self._files.keys() - plan.listing():
                yield f"{plan.name} is not one whole revision"


class Deployments:
    """Each creates or updates a stack that no other is working on."""

    name = "deploy"

    def __init__(self, cloud):
        self._cloud = cloud
        self._files = plans.single_template({"value": {"type": "OS::Heat::RandomString"}})
        self._executions = {PlanUnderTest(cloud).create(self._files): [] for _ in range(4)}

    def start(self):
        free = (plan for plan, past in self._executions.items() if not past or self._succeeded(past[-1]))
        plan = next(free, None) or PlanUnderTest(self._cloud).create(self._files)
        execution = start_once(self._cloud, f"{DEPLOYMENT}.deploy_plan", container=plan.name, timeout=1)
        self._executions.setdefault(plan, []).append(execution.id)
        return execution

    def _succeeded(self, execution_id):
        return self._cloud.client.get(execution_id).succeeded

    def violations(self, ended):
        succeeded = {execution.id for execution in ended}
        for plan, started in self._executions.items():
            begun = stack_operations(self._cloud, plan.name) if succeeded & set(started) else 0
            if not len(succeeded & set(started)) <= begun <= len(started):
                yield f"{len(started)} deployments of {plan.name} made {begun} stack operations"


class AgentCalls:
    name = "agent call"

    def __init__(self, cloud, server, broker, folder):
        self._cloud, self._server, self._broker = cloud, server, broker
        self._notes = folder / "runs"

    def start(self):
        plan = noting_plan(self._notes, uuid.uuid4().hex)
        return start_once(self._cloud, workflow("call_raw"), agent=self._server.name, plan=plan)

    def violations(self, ended):
        runs = Counter(self._notes.read_text().split())
        for execution in ended:
            if runs[execution.output["result"]] != 1:
                yield f"call {execution.id} ran {runs[execution.output['result']]} times"
        # The next call takes away the answers to plans that were sent twice.
        self._cloud.run(workflow("wait_ready"), agent=self._server.name)
        queues = self._broker.names("queues", self._server.name)
        if queues != [self._server.plans, self._server.results]:
            yield f"the agent's queues are {queues}"
        for queue in queues:
            if left := self._broker.state(queue).message_count:
                yield f"{left} messages are left in {queue}"
