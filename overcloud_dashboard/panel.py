"""The panel, at /project/plans/."""

import horizon


class Plans(horizon.Panel):
    name = "Plans"
    slug = "plans"
    permissions = ("openstack.services.workflowv2",)
