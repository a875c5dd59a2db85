"""``overcloud-pack secret``"""

import sys
from typing import IO

import click

from overcloud_pack.cli.answers import answer, changes_plan, reads_plan
from overcloud_pack.cli.options import validate_option
from overcloud_pack.cli.output.printing import print_line
from overcloud_pack.cli.output.text import Failure
from overcloud_pack.client import Plan
from overcloud_pack.client.diff_rows import as_json
from overcloud_pack.decoding import decode_text
from overcloud_pack.results import Change

MAX_BYTES = 2**20


@click.group()
def secret() -> None:
    """Set, read and rotate a plan's passwords and other secrets."""


@secret.command("set")
@changes_plan
@click.argument("key")
@click.option(
    "--file",
    metavar="FILE",
    type=click.File("rb"),
    help="Read the value from a file, or - for standard input.",
)
@validate_option
def set_secret(plan: Plan, key: str, file: IO[bytes] | None, validate: bool) -> Change:
    """Set the secret KEY of plan NAME from a prompt, a file or standard input.

    The value never enters Mistral's database or your shell's history. A value of one line loses its
    line end; a longer one, such as a key file, stays as it is.

    \b
    Examples:
      overcloud-pack secret set lab AdminPassword
      overcloud-pack secret set lab TlsKey --file tls.key
      pass show db | overcloud-pack secret set lab DbPassword
    """
    if "=" in key:
        raise click.UsageError("Give only the secret's name. Its value is asked for, or read from --file.")
    if file is None and sys.stdin.isatty():
        value = click.prompt(key, hide_input=True, confirmation_prompt=True, err=True)
    else:
        value = _decode_text((file or sys.stdin.buffer).read(MAX_BYTES + 1))
    return plan.set_secrets({key: value}, validate)


def _decode_text(content: bytes) -> str:
    if len(content) > MAX_BYTES:
        raise Failure(f"The value is over the limit of {MAX_BYTES} bytes.")
    try:
        text = decode_text(content)
    except UnicodeDecodeError:
        raise Failure("The value is not UTF-8 text. Encode a binary one, for example with base64.") from None
    if not (line := text.rstrip("\r\n")):
        raise Failure("The value is empty. To remove a secret, use `secret unset`.")
    return text if "\n" in line else line


@secret.command("unset")
@changes_plan
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@validate_option
def unset_secrets(plan: Plan, keys: tuple[str, ...], validate: bool) -> Change:
    """Remove secrets that were set on plan NAME."""
    return plan.unset_secrets(keys, validate)


@secret.command("list")
@reads_plan
def list_secrets(plan: Plan) -> None:
    """Name the secrets that plan NAME stores, without their values."""
    answer(plan.secret_names(), lambda names: print_line("\n".join(names)))


@secret.command("get")
@reads_plan
@click.argument("key")
def get_secret(plan: Plan, key: str) -> None:
    """Print one secret of plan NAME, in clear."""
    exact = click.echo if not sys.stdout.isatty() else print_line
    answer(
        plan.secrets([key])[key],
        lambda value: exact(value.removesuffix("\n") if isinstance(value, str) else as_json(value)),
    )


@secret.command()
@changes_plan
@click.argument("keys", metavar="[KEY...]", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="All that a live cloud can take anew.")
def rotate(plan: Plan, keys: tuple[str, ...], everything: bool) -> Change:
    """Generate new values for secrets of plan NAME. The cloud gets them when you deploy."""
    if bool(keys) == everything:
        raise click.UsageError("Name the secrets, or give --all.")
    return plan.rotate_secrets(keys)


@secret.command("use-environment")
@changes_plan
@click.argument("keys", metavar="[KEY...]", nargs=-1)
def use_environment(plan: Plan, keys: tuple[str, ...]) -> Change:
    """Deploy the passwords that the environments of plan NAME set, in place of the stored ones.

    Without KEY, all of them. The next deployment changes those passwords in the cloud.
    """
    return plan.use_environment_secrets(keys)
