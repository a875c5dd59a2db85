version: '2.0'
name: tripleo.revisions.v1
description: A plan's history.

workflows:
  history:
    action: tripleo.revisions.history
    task: list
    description: List revisions, newest first, with who made each, when and why.
    outputs: [revision, revision_id, warnings, revisions, more, direct_edits]

  diff:
    action: tripleo.revisions.diff
    task: compare
    description: Compare two revisions, by default the last two. Secrets are masked.
    outputs:
      - from_revision
      - to_revision
      - diff
      - patches
      - tempurl: <% $.result.get(tempurl) %>

  rollback:
    action: tripleo.revisions.rollback
    task: roll_back
    description: Make a new revision that equals an old one, but for its secrets. The stack changes when you deploy.
    required: [container]
    outputs: [revision, revision_id, changed, diff, warnings, passwords_rolled_back]

  prune:
    action: tripleo.revisions.prune
    required: [container]
    without: [reason]
    outputs: [revision, pruned]
