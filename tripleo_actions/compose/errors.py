"""Error codes of composition."""

from overcloud_pack.errors import PackError


class InvalidRole(PackError):
    """The provider template is no valid HOT template, or refers to a file that was not given."""


class NotComposed(PackError):
    """The plan was not composed from provider templates."""


class InstanceExists(PackError):
    """The plan has an instance or a resource of that name already."""


class InstanceInUse(PackError):
    """Another part of the plan uses an output that the change would take away."""


class ParameterClash(PackError):
    """The parameters cannot have one value: their types, constraints or values differ."""


class BindingCycle(PackError):
    """Instances would wait for each other's outputs."""


class DamagedCatalogue(PackError):
    """An object of the role catalogue was deleted or changed in Swift."""
