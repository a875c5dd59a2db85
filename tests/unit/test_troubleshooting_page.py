import re

from tools import interface


def test_the_page_says_what_to_do_about_every_error_code():
    page = (interface.CHECKOUT / "docs/troubleshooting.md").read_text()
    listed = {code for cell in re.findall(r"(?m)^\| (`.*?`) \|", page) for code in re.findall(r"\w+", cell)}
    assert listed == interface.error_codes().keys()
