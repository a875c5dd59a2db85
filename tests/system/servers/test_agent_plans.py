"""What plans can do on a real agent, its known defects included."""

# ruff: noqa: F401, F811

import base64
import hashlib
import json
import random
import socket
import subprocess
import uuid

import pytest

from overcloud_pack.sandbox.rows import listens
from tests.system.support.agents import (
    broker,
    download,
    python_plan,
    server,
    shell_package,
    wait_until,
    workflow,
)

pytestmark = pytest.mark.slow

CALL, CALL_RAW = workflow("call"), workflow("call_raw")

GREET = """\
FormatVersion: 2.0.0
Name: Greet
Parameters: {who: $who, place: "${host}:{port}"}
Body: |
  return greet("'{0}' {1}".format(args.who, args.place)).stdout
Scripts:
  greet:
    Type: Application
    Version: 1.0.0
    EntryPoint: greet.sh
    Files: [lib/words.sh]
"""
GREET_RESOURCES = {
    "scripts/greet.sh": '#!/bin/bash\r\n. lib/words.sh\r\necho "$HELLO $1 at $2"\r\n',
    "scripts/lib/words.sh": "HELLO=Grüezi",
}
GREET_PARAMETERS = {"who": "<% 1+1 %> {{ x }}", "host": "web", "port": 80}
GREETING = "Grüezi <% 1+1 %> {{ x }} at web:80"

PUPPET_CLASS = """\
class motd::write (String $path, Array $words = ['default']) {
  $cloud_facts = ['ec2_metadata', 'gce', 'az_metadata', 'cloud'].filter |$name| { $name in $facts }
  file { $path: content => "${words.join(' ')}, ${cloud_facts}" }
}
"""


def git_repository(web, files):
    """A repository on the test's web server, which git reads as plain files."""
    work = web.root / uuid.uuid4().hex
    for name, text in files.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(text)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"], ["update-server-info"]):
        subprocess.run(["git", *command], cwd=work, check=True, capture_output=True)
    return f"{web.url}/{work.name}/.git"


def puppet_package(body, source, **options):
    package = shell_package("#!/bin/sh\ntrue", body, **{"write.pp": PUPPET_CLASS})
    script = {"Type": "Puppet", "EntryPoint": "motd::write", "Files": [source], "Options": options}
    package["template"]["Scripts"]["apply"] = script
    return package


@pytest.fixture
def container(cloud):
    name = f"package.{uuid.uuid4().hex[:8]}"
    cloud.swift.put_container(name)
    yield name
    for entry in cloud.swift.get_container(name)[1]:
        cloud.swift.delete_object(name, entry["name"])
    cloud.swift.delete_container(name)


@pytest.mark.smoke
def test_bash_runs_with_its_parameters_and_files(cloud, server):
    output = cloud.run(
        CALL, agent=server.name, template=GREET, resources=GREET_RESOURCES, parameters=GREET_PARAMETERS
    )
    assert (output["status"], output["result"], output["result_location"]) == ("SUCCESS", GREETING, None)


def test_horizons_strings_are_understood(cloud, server):
    output = cloud.run(
        CALL,
        agent=server.name,
        template=GREET,
        resources=json.dumps(GREET_RESOURCES),
        parameters=json.dumps(GREET_PARAMETERS),
        bound='"False"',
        agent_timeout="60",
        on_restart='"fail"',
        max_result_bytes='"None"',
    )
    assert output["result"] == GREETING


def test_a_prepared_plan_can_be_called_raw_twice(cloud, server):
    plan = cloud.run(
        workflow("prepare"), template=GREET, resources=GREET_RESOURCES, parameters=GREET_PARAMETERS
    )
    assert plan["plan"]["Body"].startswith("return greet(")
    assert [cloud.run(CALL_RAW, agent=server.name, plan=plan["plan"])["result"] for _ in "12"] == [
        GREETING
    ] * 2


def test_python_in_body_keeps_types(cloud, server):
    values = {"list": [1, None], "no": False, "text": "😀"}
    template = python_plan("return {'got': args.values_}", values_="$values")
    assert cloud.run(CALL, agent=server.name, template=template, parameters={"values": values})["result"] == {
        "got": values
    }


def test_bind_works_inside_a_workbook(cloud, server):
    name = f"bind_{uuid.uuid4().hex[:8]}"
    cloud.mistral.workflows.create(f"""
version: '2.0'
{name}:
  input: [agent, template]
  output:
    result: <% task(call).result.result %>
    method: <% ['${{a}}-{{b}}'].bind(dict(a => 1, b => [2])) %>
  tasks:
    call:
      workflow: {CALL}
      input:
        agent: <% $.agent %>
        template: <% bind($.template, dict(hash => '$6$salt')) %>
        bound: true
""")
    output = cloud.run(name, agent=server.name, template=python_plan("return args.hash", hash="$hash"))
    cloud.mistral.workflows.delete(name)
    assert output == {"result": "$6$salt", "method": ["1-[2]"]}


def test_a_package_in_swift_delivers_a_true_binary(cloud, server, container):
    blob = random.Random(1).randbytes(1_500_000)
    package = shell_package("#!/bin/sh\nsha256sum <data/blob", files=[{"data/blob": "<blob.bin>"}])
    cloud.swift.put_object(container, "Resources/Hash.template", json.dumps(package["template"]))
    cloud.swift.put_object(container, "Resources/scripts/run.sh", package["resources"]["scripts/run.sh"])
    cloud.swift.put_object(container, "Resources/scripts/blob.bin", blob)
    folder = f"swift://{container}/Resources/"
    for inputs in (
        {"template": f"{folder}Hash.template"},
        {"template": "Hash.template", "resources": folder},
    ):
        assert cloud.run(CALL, agent=server.name, **inputs)["result"][:64] == hashlib.sha256(blob).hexdigest()
    assert cloud.fail(CALL, agent=server.name, template=f"{folder}Other.template")["code"] == "NotFound"


def test_inline_binary_in_and_output_that_is_not_text_out(cloud, server):
    blob = {"base64": base64.b64encode(b"a\xff\xfeb").decode()}
    package = shell_package("\ufeff#!/bin/sh\ncat blob; od -An -tx1 blob", files=["<blob>"], blob=blob)
    assert cloud.run(CALL, agent=server.name, **package)["result"] == "a\ufffd\ufffdb 61 ff fe 62"


@pytest.mark.smoke
def test_a_failed_script_tells_its_exit_code_and_output(cloud, server):
    package = shell_package("#!/bin/sh\necho halfway\necho disk full >&2\nexit 3")
    error = cloud.fail(CALL, agent=server.name, **package)
    assert (error["code"], error["retryable"]) == ("ExecutionFailed", False)
    assert server.name in error["message"] and "disk full" in error["message"]
    told = {"error_code": 100, "exit_code": 3, "stdout": "halfway", "stderr": "disk full"}
    assert error["details"].items() >= told.items()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("return args.absent", "KeyError: 'absent'"),
        ("print 'Python 2'", "SyntaxError"),
        ("return {1}", "not JSON serializable"),
        ("import sys\nsys.exit(4)", "sys.exit(4)"),
    ],
)
def test_a_fault_in_body_is_told_and_the_agent_lives(cloud, server, body, cause):
    pid = server.pid
    error = cloud.fail(CALL_RAW, agent=server.name, plan=python_plan(body))
    assert error["code"] == "ExecutionFailed" and cause in error["message"]
    assert server.pid == pid


def test_a_bad_template_is_refused_whole_and_nothing_is_sent(cloud, server, broker):
    template = GREET.replace("2.0.0", "2.3.0").replace("lib/words.sh", "../../etc/passwd")
    error = cloud.fail(CALL, agent=server.name, template=template)
    assert error["code"] == "InvalidExecutionPlan"
    assert {(problem["line"], problem["field"]) for problem in error["problems"]} == {
        (1, "FormatVersion"),
        (3, "Parameters.who"),
        (10, "Scripts.greet.EntryPoint"),
        (11, "Scripts.greet.Files[0]"),
    }
    assert broker.state(server.plans).message_count == broker.state(server.results).message_count == 0


def test_no_raw_plan_wedges_the_agent(cloud, server, broker):
    no_such_file = python_plan("return") | {"Scripts": {"a": {"Type": "Application", "EntryPoint": "x"}}}
    assert cloud.fail(CALL_RAW, agent=server.name, plan=no_such_file)["code"] == "InvalidExecutionPlan"
    # The Linux agent refuses format 1, and would do so without end if the plan had no stamp.
    error = cloud.fail(CALL_RAW, agent=server.name, plan={"Commands": [{"Name": "Get-Date"}]})
    assert error["details"]["error_code"] == 2
    muranos_probe = {"FormatVersion": "2.0.0", "Body": "return 1", "Scripts": {}, "Options": None, "ID": 7}
    assert cloud.run(CALL_RAW, agent=server.name, plan=muranos_probe)["result"] == 1
    assert broker.state(server.results).message_count == 0


def test_senders_with_skewed_clocks_all_get_their_answers(cloud, server, broker):
    from_the_future = python_plan("return") | {"Files": {}, "ID": "murano", "Stamp": 10**15}
    broker.put(server.plans, json.dumps(from_the_future))
    for stamp in (10**16, 5, None):
        plan = python_plan("return args.n", n=stamp) | {"Stamp": stamp}
        assert cloud.run(CALL_RAW, agent=server.name, plan=plan, agent_timeout=60)["result"] == stamp


def test_downloads_work_after_a_shell_script(cloud, server, web):
    cloud.run(CALL, agent=server.name, **shell_package("#!/bin/sh\ntrue"))
    (web.root / "plain.txt").write_text("by http")
    repository = git_repository(web, {"README": "by git"})
    files = [f"{web.url}/plain.txt", {"code": repository}, {"again": f"git+{repository}"}]
    package = shell_package("#!/bin/sh\ncat plain.txt/plain.txt code/README again/README", files=files)
    assert cloud.run(CALL, agent=server.name, **package)["result"] == "by httpby gitby git"


def test_a_download_from_subversion(cloud, server, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/README").write_text("by svn")
    subprocess.run(["svnadmin", "create", tmp_path / "repo"], check=True)
    subprocess.run(
        ["svn", "import", "-qm", "Start", tmp_path / "work", (tmp_path / "repo").as_uri()], check=True
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [
        "svnserve",
        "-d",
        "--foreground",
        "--listen-host=127.0.0.1",
        f"--listen-port={port}",
        "-r",
        tmp_path,
    ]
    with subprocess.Popen(serve) as svnserve:
        try:
            wait_until(lambda: listens(port)(""))
            package = shell_package("#!/bin/sh\ncat repo/README", files=[f"svn://127.0.0.1:{port}/repo"])
            assert cloud.run(CALL, agent=server.name, **package)["result"] == "by svn"
        finally:
            svnserve.terminate()


@pytest.mark.parametrize(("name", "cause"), [("absent.tar", "404"), ("absent.git", "not found")])
def test_a_failed_download_says_why(cloud, server, web, name, cause):
    error = cloud.fail(CALL, agent=server.name, **shell_package("true", files=[f"{web.url}/{name}"]))
    assert f"cannot download {name}" in error["message"] and cause in error["message"]


@pytest.mark.smoke
def test_puppet_gets_class_parameters_after_a_shell_script(cloud, server, web, tmp_path):
    cloud.run(CALL, agent=server.name, **shell_package("#!/bin/sh\ntrue"))
    module = {"motd": git_repository(web, {"manifests/write.pp": PUPPET_CLASS})}
    parameters = {"path": str(tmp_path / "motd"), "words": ["as", "%{typed}"]}
    package = puppet_package(f"run()\nreturn apply({parameters})", module, captureStdout=False)
    result = cloud.run(CALL, agent=server.name, **package)["result"]
    assert (result["exitCode"], result["stdout"]) == (0, None)
    assert (tmp_path / "motd").read_text() == "as %{typed}, []"


def test_a_failed_puppet_resource_fails_the_call(cloud, server, tmp_path):
    parameters = {"path": str(tmp_path / "no/such/folder")}
    package = puppet_package(f"apply({parameters})", {"motd/manifests/write.pp": "write.pp"})
    details = cloud.fail(CALL, agent=server.name, **package)["details"]
    assert details["exit_code"] == 4 and "no/such" in details["stderr"]


def test_chef_is_given_its_run_list_and_attributes(cloud, server):
    """Debian packages no Chef, so a script of the same name shows what chef-solo would get."""
    stand_in = server.folder / "bin/chef-solo"
    stand_in.write_text('#!/bin/sh\ncat "$2"')
    stand_in.chmod(0o700)
    package = shell_package("#!/bin/sh\ntrue", "run()\nreturn cook({'port': 80}).stdout")
    package["template"]["Scripts"]["cook"] = {"Type": "Chef", "EntryPoint": "web::install"}
    node = json.loads(cloud.run(CALL, agent=server.name, **package)["result"])
    assert node == {"run_list": ["recipe[web::install]"], "web": {"port": 80}}


def test_a_background_child_holds_the_plan_only_while_it_has_its_output(cloud, server):
    package = shell_package("#!/bin/sh\nsleep 600 >/dev/null 2>&1 &\n(sleep 0.3; echo child) &\necho parent")
    assert cloud.run(CALL, agent=server.name, agent_timeout=60, **package)["result"] == "parent\nchild"


@pytest.mark.parametrize("expression", ["'x' * 2_000_000", "'😀' + 'x' * 400_000"])
def test_a_result_too_large_for_mistral_goes_to_swift(cloud, server, expression):
    output = cloud.run(CALL_RAW, agent=server.name, plan=python_plan(f"return {expression}"))
    assert output["result"]["location"] == output["result_location"]
    assert json.loads(download(cloud, output["result_location"])) == eval(expression)


def test_the_output_of_a_wordy_failure_goes_to_swift(cloud, server):
    error = cloud.fail(
        CALL, agent=server.name, **shell_package("#!/bin/sh\nseq 300000\necho bad >&2\nexit 1")
    )
    assert error["details"]["stdout"].endswith("299999\n300000") and error["details"]["stderr"] == "bad"
    assert json.loads(download(cloud, error["details"]["location"]))["stdout"].startswith("1\n2\n")


def test_a_result_too_large_for_the_broker_is_not_lost_in_silence(cloud, server):
    error = cloud.fail(CALL_RAW, agent=server.name, plan=python_plan("return 'x' * 20_000_000"))
    assert error["code"] == "LimitExceeded" and str(server.folder / "storage/calls") in error["message"]
