"""``overcloud-pack output``"""

import json
import sys
from typing import Any

import click
import yaml

from overcloud_pack.cli.answers import answer, reads_plan
from overcloud_pack.cli.output.printing import print_line, print_warnings
from overcloud_pack.cli.output.text import Failure, escape_controls
from overcloud_pack.client import Plan
from overcloud_pack.errors import suggest_name


@click.command()
@reads_plan
@click.argument("key", required=False)
@click.option("--raw", is_flag=True, help="Print KEY's value bare: text as it is, and anything else as JSON.")
@click.option("--reveal", is_flag=True, help="Print secrets in clear. They come straight from Heat.")
def output(plan: Plan, key: str | None, raw: bool, reveal: bool) -> None:
    """Print the outputs of plan NAME's stack, or only KEY.

    \b
    Examples:
      overcloud-pack output shop
      curl "$(overcloud-pack output shop url --raw)"
      overcloud-pack output shop db_password --raw --reveal
    """
    if raw and key is None:
        raise click.UsageError("--raw prints one value, so it needs KEY.")
    found = plan.deployments.describe_outputs(reveal)
    if found["stack_id"] is None:
        raise Failure(found["message"])
    outputs = found["outputs"]
    if key is None:
        print_warnings(found["warnings"])
        answer(outputs, lambda _: print_line(_as_yaml(outputs) if outputs else found["message"]), warned=True)
        return
    if key not in outputs:
        raise Failure(f"Stack {plan.name} has no output {key}{suggest_name(key, outputs)}.")
    # A script must not take a null or a row of stars for the value.
    for warning in found["warnings"]:
        if warning["field"] == key:
            raise Failure(f"Heat cannot resolve output {key}: {warning['message']}")
    if key in found["masked"]:
        raise Failure(f"Output {key} holds a secret. To print it, add --reveal.")
    answer(outputs[key], _print_raw if raw else lambda value: print_line(_as_yaml({key: value})), warned=True)


def _as_yaml(outputs: dict[str, Any]) -> str:
    return yaml.safe_dump(outputs, allow_unicode=True, width=2**31).rstrip("\n")


def _print_raw(value: Any) -> None:
    stream = sys.stdout
    text = value if isinstance(value, str) else json.dumps(value)
    stream.write((escape_controls(text) if stream.isatty() else text).removesuffix("\n") + "\n")
