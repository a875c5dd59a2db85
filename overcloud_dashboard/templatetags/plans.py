"""The filters of the panel's templates."""

from django import template

from overcloud_dashboard import text
from overcloud_pack.client import diff_rows

register = template.Library()
for item in (text.exact, text.state_label, text.when, text.problem_text, diff_rows.list_sections):
    register.filter(item.__name__, item)
