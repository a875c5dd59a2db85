"""Lets pages link to the checkout's other files and folders, as they can where the Markdown is read."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx


def _as_text(app: Sphinx, doctree: nodes.document) -> None:
    """Those are no part of the built manual, so only the link's text stays. A dead link still warns."""
    page = Path(app.env.doc2path(app.env.docname))
    for link in list(doctree.findall(addnodes.pending_xref)):
        if link["refdomain"] == "doc":
            target = Path(app.srcdir, f"{link['reftarget']}.md").resolve()
        else:
            target = (page.parent / link["reftarget"].partition("#")[0]).resolve()
        if target.exists() and not target.is_relative_to(app.srcdir):
            link.replace_self(link.children)


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", _as_text)
    return {"parallel_read_safe": True}
