"""How a command fails."""

import contextlib
from collections.abc import Iterator

from overcloud_pack.cli.output.printing import describe_error
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.client import ClientError, Execution, Refused
from overcloud_pack.errors import PackError, SandboxError


@contextlib.contextmanager
def report_errors() -> Iterator[None]:
    """Print an expected failure as one message, and exit with 1. Also works as a decorator."""
    try:
        yield
    except Refused as error:
        problems = [problem.to_dict() for problem in error.problems]
        raise Failure(
            describe_error(
                {"code": error.code, "message": error.cause, "problems": problems, "details": error.details}
            )
        ) from error
    except (ClientError, SandboxError) as error:
        raise Failure(str(error)) from error
    except PackError as error:
        raise Failure(describe_error(error.to_dict())) from error


def describe_failure(execution: Execution) -> str:
    """The cause of a failure, then each of its problems with its place."""
    error = execution.output.get("error")
    if not isinstance(error, dict):
        return execution.state_info or f"The execution ended as {execution.state}."
    return describe_error(error)


def get_error_code(execution: Execution) -> str | None:
    return (execution.output.get("error") or {}).get("code")
