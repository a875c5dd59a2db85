"""What an update would do to each resource of a live stack.

Heat's own preview of an update cannot be taken as it is. It crashes when a nested stack gains another, as
in every scale-up. It forgets the members that a group has removed. It calls a resource replaced whenever
a property comes from another resource, and a rebuild an update. So Heat is asked smaller questions:

- `live`: which resources, templates and values the stack has, and what a function or an attribute gives.
- `validation`: whether it accepts the new templates and values, from the preview of a new stack.

`definitions` traces what each property is made from, which tells where there is anything to ask.
`properties` compares the values, and `resource_types.yaml` says what each change does. `verdicts`, `members`
and `walk` put that together. `refusals` and `quotas` find what would fail. `outcome` is the way in.
"""
