version: '2.0'
name: tripleo.revisions.v1
description: A plan's history.

workflows:
  history:
    action: tripleo.revisions.history
    task: list
    description: List revisions, newest first, with who made each, when and why.

  diff:
    action: tripleo.revisions.diff
    task: compare
    description: Compare two revisions, by default the last two. Secrets are masked.

  rollback:
    action: tripleo.revisions.rollback
    task: roll_back
    description: Make a new revision that equals an old one, but for its secrets. The stack changes when you deploy.
    required: [container]

  prune:
    action: tripleo.revisions.prune
    required: [container]
    without: [reason]
