"""Sphinx's settings. The repository's root is the source, so a link works there and on the site."""

import re

project = html_title = "xcslab"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_external_toc"]
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
exclude_patterns = [".*", "**/.*", "results", "build"]  # not even to be walked through
external_toc_path = "docs/contents.yaml"

myst_heading_anchors = 3
myst_update_mathjax = smartquotes = False
nb_execution_mode = "off"  # a test runs the notebook, and compares its outputs

default_role = "code"  # `name` in a docstring means what it does in Markdown
autodoc_member_order = "bysource"
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_copy_source = html_show_copyright = html_show_sphinx = False


def as_sphinx_reads_it(app, kind, name, member, options, lines):
    """An indented block of a docstring is code. A package has its examples in the guides."""
    text = lines[0] if kind == "module" else "\n".join(lines)
    lines[:] = [*re.sub(r"(?m)^(\S.*)\n\n(?= {2})", r"\1\n\n::\n\n", text).splitlines(), ""]


def is_generated(app, kind, name, member, skip, options):
    """scikit-learn and NamedTuple add members, whose docstrings say nothing of xcslab."""
    return name.endswith("_request") or str(member.__doc__).startswith("Alias for field") or None


def setup(app):
    app.connect("autodoc-process-docstring", as_sphinx_reads_it)
    app.connect("autodoc-skip-member", is_generated)
