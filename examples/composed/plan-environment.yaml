version: 1.0
name: composed
description: A database, and one web role used twice.
template: plan.yaml
environments:
- path: environment.yaml
composition_format: 1
