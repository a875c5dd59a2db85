"""The filters of the panel's templates."""

from django import template

from overcloud_dashboard import text, wording
from overcloud_pack.client import diff_rows

register = template.Library()
for item in (text.exact, text.plan_label, text.state_label, text.when, text.problem_text):
    register.filter(item.__name__, item)
register.filter("list_sections", diff_rows.list_sections)
register.filter("reword", wording.reword)
