"""Builds the manual: ``sphinx-build -W docs build/docs``. It needs no network."""

import sys
from importlib import metadata
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

project = "overcloud-pack"
release = metadata.version(project)
extensions = ["myst_parser", "docs._ext.checkout_links"]
myst_heading_anchors = 4

html_title = f"{project} {release}"
html_show_copyright = False
html_theme_options = {"page_width": "1180px", "body_max_width": "none", "sidebar_width": "250px"}
