"""What becomes of a damaged plan, on any Swift. Subclasses supply the `project` fixture."""

import logging
import uuid

import pytest
import yaml

from tests.support.files import single_template
from tests.support.swift import Intercepted, cold, lagging
from tripleo_actions.store.names import BACKUPS

ENVIRONMENT = "plan-environment.yaml"
FILES = single_template() | {
    ENVIRONMENT: b"passwords: {AdminPassword: the-first-password}\nplan_rules: tripleo\n",
    "notes.txt": b"A note that no later revision changes.\n",
}


class Lab:
    """One plan at revision 3, seen by an executor with empty caches."""

    def __init__(self, project, layout="plain"):
        self.project, self.swift, self.name = project, project.swift, f"lab-{uuid.uuid4().hex[:10]}"
        self.history = f"{self.name}.revisions"
        project.create(self.name, FILES, generate_passwords=False, layout=layout)
        self.set(Step=2)
        self.set(Step=3)
        self.files = self.export()

    def run(self, action, **inputs):
        return self.project.using(swift=cold(self.swift)).run(
            f"tripleo.{action}", container=self.name, **inputs
        )

    def fail(self, action, **inputs):
        """A failure that changes nothing."""
        before = self.stored()
        error = self.project.using(swift=cold(self.swift)).fail(
            f"tripleo.{action}", container=self.name, **inputs
        )
        assert self.stored() == before
        return error

    def set(self, **values):
        return self.run("parameters.update", parameters=values, validate=False)

    def export(self, **inputs):
        return self.project.using(swift=cold(self.swift)).export(self.name, **inputs)

    def settings(self):
        return yaml.safe_load(self.export()[ENVIRONMENT])

    def numbers(self):
        return [revision["revision"] for revision in self.run("revisions.history")["revisions"]]

    def backups(self):
        return [item.name for item in self.swift.listing(BACKUPS, f"{self.name}/") or []]

    def stored(self):
        return [self.swift.listing(item) for item in (self.name, self.history)], self.backups()

    def logged(self, number, kind):
        [name] = (
            item.name
            for item in self.swift.listing(self.history)
            if f".{number}." in item.name and item.name.endswith(kind)
        )
        return name

    def lose(self, number, kind):
        self.swift.delete_many(self.history, [name := self.logged(number, kind)])
        return name

    def truncate(self, number, kind, keep=40):
        name = self.logged(number, kind)
        self.swift.put(self.history, name, self.swift.get(self.history, name).content[:keep])
        return name

    def repaired(self):
        result = self.run("maintenance.repair")
        assert result["changed"]
        self.run("maintenance.verify")
        assert not self.run("maintenance.repair")["changed"]
        return result


class RecoveryContract:
    @pytest.fixture
    def lab(self, project):
        return Lab(project)

    def test_a_history_outlives_its_container(self, lab):
        lab.swift.remove_container(lab.name)
        assert lab.fail("maintenance.restore", backup=f"{lab.name}/mistyped.tar")["code"] == "NotFound"
        broken = lab.project.source({ENVIRONMENT: b"a: ["})
        for error in (lab.fail("plan.create", source_url=broken), lab.fail("revisions.history")):
            assert "repair_plan" in error["message"]
        assert lab.repaired()["lost"] == []
        assert (lab.project.objects(lab.name), lab.numbers()) == (lab.files, [3, 2, 1])

    def test_a_restore_keeps_the_newer_revisions_of_a_surviving_history(self, lab):
        lab.run("maintenance.backup")
        lab.set(Step=4)
        lab.swift.remove_container(lab.name)
        assert "before is revision 4" in lab.run("maintenance.restore")["message"]
        assert (lab.export(), lab.numbers()) == (lab.files, [5, 4, 3, 2, 1])

    def test_a_surviving_history_goes_when_the_plan_is_deleted(self, lab):
        lab.swift.remove_container(lab.name)
        lab.run("plan.delete")
        assert lab.stored() == ([None, None], [])

    def test_files_without_a_history_open_with_a_warning(self, lab):
        lab.swift.remove_container(lab.history)
        assert lab.export() == lab.files
        assert lab.fail("maintenance.verify")["problems"][0]["file"] == lab.history
        updated = lab.run("plan.update", validate_stack=False)
        assert "history" in updated["warnings"][0]["message"]
        assert lab.settings()["passwords"]["AdminPassword"] == "the-first-password"
        assert lab.project.objects(lab.name).keys() == lab.files.keys()

    def test_a_lost_history_comes_back_from_a_backup_under_newer_files(self, lab):
        lab.run("maintenance.backup")
        lab.set(Step=4)
        lab.swift.remove_container(lab.history)
        assert lab.repaired()["backups"] == lab.backups()
        assert (lab.settings()["parameter_defaults"], lab.numbers()) == ({"Step": 4}, [5, 3, 2, 1])

    def test_a_new_history_does_not_displace_the_last_backup_of_the_lost_one(self, lab):
        old = lab.run("maintenance.backup", keep=1)["backup"]
        lab.swift.remove_container(lab.history)
        new = lab.run("maintenance.backup", keep=1)
        assert (lab.backups(), "history" in new["message"]) == ([old, new["backup"]], True)

    def test_a_compact_plan_does_not_open_without_its_history(self, project):
        lab = Lab(project, "compact")
        lab.run("maintenance.backup")
        lab.swift.remove_container(lab.history)
        assert lab.fail("maintenance.backup")["code"] == "DamagedHistory"
        lab.repaired()
        assert lab.export() == lab.files

    def test_the_backup_of_an_earlier_plan_of_that_name_is_not_mixed_in(self, lab):
        lab.run("maintenance.backup")
        lab.run("plan.delete")
        lab.project.create(lab.name, single_template(), generate_passwords=False)
        lab.swift.remove_container(lab.history)
        assert lab.repaired()["backups"] == []
        assert "notes.txt" not in lab.export()

    @pytest.mark.parametrize("harm", [Lab.lose, Lab.truncate])
    @pytest.mark.parametrize(("number", "kind"), [(3, "manifest"), (2, "manifest"), (3, "pack"), (1, "pack")])
    def test_one_repair_mends_any_object_of_the_history(self, lab, harm, number, kind):
        lab.run("maintenance.backup")
        name = harm(lab, number, kind)
        # Caches hide nothing from it.
        found = lab.project.fail("tripleo.maintenance.verify", container=lab.name)
        assert [problem["file"] for problem in found["problems"]] == [f"{lab.history}/{name}"]
        if number != 2:
            for action, inputs in (("parameters.reset", {}), ("maintenance.restore", {})):
                assert "repair_plan" in lab.fail(action, **inputs)["message"]
        before = lab.stored()
        assert lab.run("maintenance.repair", dry_run=True)["damaged"] == found["problems"]
        assert lab.stored() == before
        result = lab.repaired()
        assert (result["lost"], len(result["set_aside"])) == ([], harm is Lab.truncate)
        assert (lab.export(), lab.numbers()) == (lab.files, [3, 2, 1])

    def test_without_a_backup_the_plain_objects_make_the_plan_and_the_loss_is_named(self, lab):
        lab.lose(1, "pack")
        result = lab.repaired()
        assert "can no longer be opened: 1, 2, 3" in result["message"]
        assert (lab.export(), lab.numbers(), len(result["set_aside"])) == (lab.files, [4], 3)

    def test_a_file_with_no_copy_left_goes_back_to_an_older_one_and_says_so(self, lab):
        lab.lose(3, "pack")
        lab.swift.delete_many(lab.name, [ENVIRONMENT])
        lost = {entry["file"]: entry["message"] for entry in lab.repaired()["lost"]}
        assert "as in revision 2" in lost[ENVIRONMENT]
        assert lab.settings()["parameter_defaults"] == {"Step": 2}

    @pytest.mark.parametrize("recorded", [False, True])
    def test_objects_that_were_deleted_or_cut_short_are_put_back(self, lab, recorded):
        lab.swift.delete_many(lab.name, ["notes.txt"])
        lab.swift.put(lab.name, ENVIRONMENT, lab.files[ENVIRONMENT][:30])
        lab.swift.put(lab.name, "mine.txt", b"A direct edit.")
        if recorded:
            lab.run("maintenance.backup")
        assert "repair_plan" in lab.fail("maintenance.verify")["message"]
        lab.repaired()
        assert lab.project.objects(lab.name) == lab.export() == lab.files | {"mine.txt": b"A direct edit."}

    def test_a_container_that_is_no_plan_is_not_repaired_into_one(self, lab):
        lab.run("maintenance.backup")
        lab.run("plan.delete")
        lab.swift.put_container(lab.name)
        lab.swift.put(lab.name, "holiday.jpg", b"mine")
        assert lab.fail("maintenance.repair")["code"] == "PlanNotFound"

    def test_a_restore_replaces_a_live_plan_as_a_new_revision(self, lab):
        lab.run("maintenance.backup")
        lab.run("parameters.rotate_passwords", password_list=["AdminPassword"])
        assert "replace" in lab.fail("maintenance.restore")["message"]
        assert not lab.run("maintenance.restore", replace=True)["changed"]
        result = lab.run("maintenance.restore", replace=True, with_passwords=True)
        assert (result["revision"], result["passwords_rolled_back"]) == (5, ["AdminPassword"])
        assert (lab.export(), lab.numbers()) == (lab.files, [5, 4, 3, 2, 1])

    def test_a_damaged_history_displaces_no_backup(self, lab):
        lab.run("maintenance.backup", keep=1)
        lab.set(Step=4)
        lab.lose(2, "pack")
        error = lab.fail("maintenance.backup", keep=1)
        assert (error["code"], "repair_plan" in error["message"]) == ("DamagedHistory", True)

    def test_a_backup_is_whole_while_the_listing_lags(self, lab):
        behind = lab.project.using(swift=lagging(lab.swift, lab.history))
        lab.set(Step=4)
        lab.set(Step=5)
        behind.run("tripleo.maintenance.backup", container=lab.name, keep=1)
        lab.run("plan.delete")
        lab.run("maintenance.restore")
        assert (lab.settings()["parameter_defaults"], lab.numbers()) == ({"Step": 5}, [6, 5, 4, 3, 2, 1])

    def test_a_backup_that_does_not_read_back_displaces_none(self, lab):
        def cut(method, arguments, send):
            return (
                send(*arguments[:2], arguments[2][:-9000])
                if method == "put" and arguments[0] == BACKUPS
                else send()
            )

        good = lab.run("maintenance.backup", keep=1)["backups"]
        lab.set(Step=4)
        faulty = lab.project.using(swift=Intercepted(lab.swift, cut))
        assert faulty.fail("tripleo.maintenance.backup", container=lab.name, keep=1)["retryable"]
        assert lab.backups() == good

    def test_a_backup_that_was_damaged_is_refused_and_made_again(self, lab):
        name = lab.run("maintenance.backup")["backup"]
        lab.swift.put(BACKUPS, name, lab.swift.get(BACKUPS, name).content[:2000])
        assert lab.fail("maintenance.restore", replace=True)["code"] == "InvalidArchive"
        assert lab.run("maintenance.backup")["changed"]

    def test_one_direct_edit_is_told_from_another(self, lab):
        lab.swift.put(lab.name, "first", b"1")
        seen = lab.run("revisions.history")["revision_id"]
        lab.swift.put(lab.name, "second", b"2")
        assert lab.fail("parameters.reset", expected_revision=seen)["code"] == "StaleRevision"
        seen = lab.run("revisions.history")["revision_id"]
        lab.run("maintenance.backup")
        made = lab.run("parameters.reset", expected_revision=seen)
        assert made["revision_id"] == lab.run("revisions.history")["revision_id"]

    def test_a_plan_that_is_made_again_is_another_plan(self, project):
        name = f"twice-{uuid.uuid4().hex[:10]}"
        first = project.create(name, FILES, generate_passwords=False)
        project.run("tripleo.plan.delete", container=name)
        assert project.create(name, FILES, generate_passwords=False)["revision"] == first["revision"]
        error = project.fail(
            "tripleo.parameters.reset", container=name, expected_revision=first["revision_id"]
        )
        assert (error["code"], "made again" in error["message"]) == ("StaleRevision", True)

    def test_at_a_quota_the_revision_is_stored_and_the_quota_is_named(self, lab):
        lab.swift.put_container(lab.name, {"x-container-meta-quota-bytes": "10"})
        for step in (4, 5):
            result = lab.set(Step=step)
            assert (result["revision"], "(10 bytes)" in result["warnings"][0]["message"]) == (step, True)
        lab.run("revisions.prune", keep=1)
        assert lab.settings()["parameter_defaults"] == {"Step": 5}
        lab.swift.put_container(lab.name, {"x-container-meta-quota-bytes": ""})
        assert lab.set(Step=6)["revision"] == 6
        assert lab.project.objects(lab.name) == lab.export()

    def test_a_full_history_refuses_a_change_by_its_quota(self, lab):
        lab.swift.put_container(lab.history, {"x-container-meta-quota-bytes": "10"})
        assert "quota" in lab.fail("parameters.reset")["message"]

    def test_a_link_serves_the_revision_that_it_was_made_for(self, lab):
        first = lab.project.run("tripleo.plan.export", plan=lab.name)["tempurl"]
        content = lab.project.download(first)
        lab.set(Step=4)
        assert lab.export() != lab.files
        assert lab.project.download(first) == content

    def test_each_change_is_logged_with_its_plan_revision_and_execution(self, lab, caplog):
        caplog.set_level(logging.INFO, "tripleo_actions")
        lab.set(Step=4)
        lab.run("maintenance.backup")
        lab.run("revisions.prune", keep=1)
        lab.lose(4, "manifest")
        lab.run("maintenance.repair")
        lab.run("plan.delete")
        start = f"Plan {lab.name}, revision 4, execution {lab.project.execution}: "
        verbs = [
            message.removeprefix(start).split()[0] for message in caplog.messages if message.startswith(start)
        ]
        assert verbs == ["stored", "backed", "pruned", "repaired.", "deleted"]
