"""Where a plan's files come from: git, a tarball on the web or in Swift, or the operator's folder."""

from tripleo_actions.sources.fetching import fetch, read_default_templates

__all__ = ["fetch", "read_default_templates"]
