"""Where a plan's files come from: git, a tarball on the web or in Swift, or the operator's folder."""

from tripleo_actions.sources.fetching import default_templates, fetch

__all__ = ["default_templates", "fetch"]
