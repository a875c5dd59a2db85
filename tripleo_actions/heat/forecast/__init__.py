"""What an update would do to each resource of a live stack.

Heat's own preview of an update cannot be taken as it is. It crashes when a nested stack gains another, as
in every scale-up. It forgets the members that a group has removed. And it calls a resource replaced whenever
a property comes from another resource. So Heat is asked smaller questions, which it answers well:

- `live`: which resources, templates and values the stack has, and which members its groups have removed.
- `imagined`: which resources and settings the new templates give, from the preview of a new stack.
- `questions`: whether one resource would be replaced, from the preview of an update to its own stack.

`definitions` traces what each property is made from, which tells where there is anything to ask.
`verdicts`, `members` and `outcome` put the answers together.
"""
