---
version: '2.0'
name: tripleo.composition.v1
description: Compose a plan from plain Heat provider templates.

workflows:
  register_role:
    action: tripleo.composition.register_role
    description: >-
      Add a provider template, and the files that it refers to, to the project's catalogue. Changed content
      makes a new version; equal content makes none.

  list_roles:
    action: tripleo.composition.list_roles

  create_plan:
    action: tripleo.composition.create_plan
    description: Create an empty plan, to which roles from the catalogue can be added.
    required: [container]
    defaults: {description: null}

  add_role:
    action: tripleo.composition.add_role
    description: Add one instance of a role to a plan, as a group that can be scaled.
    required: [container]

  add_roles:
    action: tripleo.composition.add_roles
    required: [container]

  remove_role:
    action: tripleo.composition.remove_role
    description: Take an instance out of a plan, unless another uses its outputs.
    required: [container]

  upgrade_role:
    action: tripleo.composition.upgrade_role
    description: >-
      Move an instance to another version of its role. It keeps its values and its Heat resource name. Reports
      the parameters that came, went or changed type.
    required: [container]

  set_parameters:
    action: tripleo.composition.set_parameters
    description: Set values and counts, and name the members to remove on scaling down.
    required: [container]

  share_parameter:
    action: tripleo.composition.share_parameter
    description: >-
      Give parameters of several instances one value. Without members, it covers every instance that declares
      the name.
    required: [container]

  unshare_parameter:
    action: tripleo.composition.unshare_parameter
    description: Make a shared parameter separate again, for some members or all. Each keeps the value.
    required: [container]

  bind_parameter:
    action: tripleo.composition.bind_parameter
    required: [container]

  unbind_parameter:
    action: tripleo.composition.unbind_parameter
    required: [container]

  describe:
    action: tripleo.composition.describe
    description: >-
      List a plan's instances, parameters, values, sharing and bindings, the required values that are missing,
      and what could be shared. Hidden values are masked.
    required: [container]
