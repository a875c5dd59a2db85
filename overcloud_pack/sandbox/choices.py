"""What a sandbox can be built from. The first of each kind is the default."""

NONE = "none"
STORES = ("swift", "swift-replicated", "swift-no-bulk", "ceph", "ceph-stock", NONE)
DATABASES = ("postgresql", "mariadb")
# OpenStack's releases, and the Mistral of each.
RELEASES = {
    "2024.1": "18.1.0",
    "2024.2": "19.1.1",
    "2025.1": "20.2.0",
    "2025.2": "21.0.0",
    "2026.1": "22.0.0",
    "2026.2": "23.0.0",
}
PYTHONS = ("3.10", "3.11", "3.12", "3.13")
