"""The error codes of agent calls."""

from overcloud_pack.agent_interface.agent_work import AgentTimeout as AgentTimeout
from overcloud_pack.errors import PackError


class InvalidExecutionPlan(PackError):
    """A template or a plan cannot run. Nothing was sent."""


class ExecutionFailed(PackError):
    """The agent answered with a failure. `details` has the exit code, stdout and stderr."""


class AgentRestarted(PackError):
    """The agent stopped in the middle of the plan, and did not run it again."""


class CallsFailed(PackError):
    """Some of the agents of `call_many` failed. `outcomes` has each agent's result or error."""


class AgentInUse(PackError):
    """A server of a deployed plan has the agent. Nothing was removed."""


class BrokerUnavailable(PackError):
    """The agents' broker did not answer, or dropped the connection."""

    retryable = True
