"""``overcloud-pack completion``"""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, flags and plans' names in your shell.

    \b
    For example, in ~/.bashrc:
      eval "$(overcloud-pack completion bash)"
    """
    if kind := get_completion_class(shell):
        click.echo(
            kind(context.find_root().command, {}, "overcloud-pack", "_OVERCLOUD_PACK_COMPLETE").source()
        )
