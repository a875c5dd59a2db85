"""The clouds that the pack is tried on, and the tests that run on each."""

from dataclasses import dataclass

SYSTEM = "tests/system"
STORE = (f"{SYSTEM}/store/test_store_on_swift.py", "tests/clouds/test_any_store.py")
DEMO = f"{SYSTEM}/commands/test_demo.py::test_the_demo_forms_a_cluster_grows_it_and_leaves_nothing"
EXECUTORS_DEATH = "tests/clouds/test_any_mistral.py::test_an_edit_outlives_its_executor"
DOCTOR = "tests/clouds/test_any_mistral.py::test_doctor_finds_no_fault"
SIDE_BY_SIDE = (DEMO, *STORE)
EVERYWHERE = (DOCTOR, EXECUTORS_DEATH)


@dataclass(frozen=True)
class Cloud:
    options: str
    """Those of `sandbox up`."""
    alone: tuple[str, ...] = EVERYWHERE
    """Tests that stop services, or count on being the only user."""
    side_by_side: tuple[str, ...] = SIDE_BY_SIDE


CLOUDS = {
    "2024.1": Cloud(
        "--store ceph --database mariadb --mistral 2024.1 --python 3.10",
        (*EVERYWHERE, "tests/clouds/test_mariadb.py"),
    ),
    "2024.2": Cloud("--store swift-no-bulk --mistral 2024.2"),
    "2025.1": Cloud(
        "--store ceph-stock --mistral 2025.1", (*EVERYWHERE, "tests/clouds/test_shared_names.py")
    ),
    "2025.2": Cloud(
        "--store swift-replicated --mistral 2025.2", (*EVERYWHERE, "tests/clouds/test_replicas.py")
    ),
    "2026.1": Cloud("--database mariadb --mistral 2026.1"),
}
# Run only when named.
ON_REQUEST = {
    "faults": Cloud(
        "--store ceph --database mariadb --mistral 2025.1 --ha",
        (f"{SYSTEM}/outages/test_faults.py", f"{SYSTEM}/outages/test_faults_in_batches.py"),
        side_by_side=(),
    ),
}
