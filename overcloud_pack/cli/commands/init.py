"""``overcloud-pack init``"""

import re
import shlex
from pathlib import Path

import click

from overcloud_pack.cli.commands.schema import MODELS, make_schema
from overcloud_pack.cli.output.text import Failure, get_own_command
from overcloud_pack.cli.sync.folder import Folder

_STARTER = Path(__file__).parents[1] / "starter"
_GITIGNORE = ".gitignore"


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Write a small Heat project into DIR, which deploys as it is.

    The system takes the folder's name. No file is overwritten, and a .gitignore that is there stays.
    """
    name = "-".join(re.findall("[a-z0-9]+", folder.resolve().name.lower())).lstrip("0123456789-")
    files = {
        path.relative_to(_STARTER).as_posix().replace("gitignore", _GITIGNORE): path.read_bytes()
        for path in sorted(_STARTER.rglob("*"))
        if path.is_file()
    }
    files["system.yaml"] = files["system.yaml"].replace(
        b"NAME", f'"{name[:40].rstrip("-") or "app"}"'.encode()
    )
    files |= {f".schemas/{kind}.json": f"{make_schema(kind)}\n".encode() for kind in MODELS}
    if (folder / _GITIGNORE).exists():
        del files[_GITIGNORE]
    if taken := [path for path in files if (folder / path).exists() or (folder / path).is_symlink()]:
        raise Failure(f"Nothing was written, since {folder} has these already: {', '.join(taken)}.")
    Folder(folder).write(files)
    click.echo(
        "Wrote:" + "".join(f"\n  {folder / path}" for path in files if not path.startswith(".schemas"))
    )
    entering = "" if folder == Path() else f"\n  cd {shlex.quote(str(folder))}"
    click.echo(f"To deploy it:{entering}\n  {get_own_command()} system deploy staging")
