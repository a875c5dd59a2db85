"""swift://CONTAINER/OBJECT, which names an object in the caller's own account."""

SCHEME = "swift://"


def to(container: str, name: str) -> str:
    return f"{SCHEME}{container}/{name}"


def is_reference(location: str) -> bool:
    return location[: len(SCHEME)].lower() == SCHEME


def parse(reference: str) -> tuple[str, str] | None:
    """The container and the object, or None if this names no object."""
    container, _, name = reference[len(SCHEME) :].partition("/")
    # An HTTP client would resolve dots, and so reach another container or account.
    if not (is_reference(reference) and container and name) or {".", ".."} & {container, *name.split("/")}:
        return None
    return container, name
