"""Registering a role from a repository that holds much else."""

import io
import tarfile

from tests.support.files import tarball

HEAD = b"heat_template_version: rocky\n"


def with_links(files, **links):
    packed = io.BytesIO()
    with (
        tarfile.open(fileobj=io.BytesIO(tarball(files))) as plain,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        for member in plain:
            tar.addfile(member, plain.extractfile(member))
        for name, target in links.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            tar.addfile(member)
    return packed.getvalue()


def using(path):
    return HEAD + b"outputs: {text: {value: {get_file: %s}}}\n" % path


def test_a_link_that_leads_nowhere_counts_only_if_the_role_uses_it(memory):
    files = {"web.yaml": HEAD, "db.yaml": using(b"lib/setup.sh")}
    source = memory.source(with_links(files, lib="/home/someone/lib", up="../gone", here="."))
    assert memory.run("tripleo.composition.register_role", name="web", source_url=source)["version"] == 1
    error = memory.fail("tripleo.composition.register_role", name="db", source_url=source)
    assert error["code"] == "InvalidRole"
    assert "db.yaml: get_file: The link 'lib' leads out" in error["message"]


def test_a_json_role_brings_the_files_of_a_template_that_it_reads_with_get_file(memory):
    role = b'{\n\t"heat_template_version": "rocky", "description": "\\ud83d\\ude00",\n\t"outputs": '
    files = {"web.yaml": role + b'{"a": {"value": {"get_file": "child"}}}}', "child": using(b"note.txt")}
    error = memory.fail("tripleo.composition.register_role", name="web", source_url=memory.source(files))
    assert "child: get_file: note.txt was not given" in error["message"]
