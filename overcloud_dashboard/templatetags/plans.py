"""The filters of the panel's templates."""

from django import template

from overcloud_dashboard import diffs, text

register = template.Library()
for each in (text.exact, text.state_label, text.when, text.problem_text, diffs.sections):
    register.filter(each.__name__, each)
