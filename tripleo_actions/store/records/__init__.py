"""The records beside a plan's revisions: deployments, previews, runs of steps and servers."""
