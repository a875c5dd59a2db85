"""Generation of a plan's templates from its Jinja2 sources, roles and networks."""

from tripleo_actions.plan.render.generation import generate, generate_with

__all__ = ["generate", "generate_with"]
