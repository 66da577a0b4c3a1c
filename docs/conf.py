"""Sphinx's settings. The source folder is the repository's root."""

project = 'neutron-segdel-tempest'
extensions = ['myst_parser', 'sphinxcontrib.mermaid']
root_doc = 'docs/index'
include_patterns = ['README.md', 'CHANGELOG.md', 'docs/*.md']
myst_heading_anchors = 3
myst_fence_as_directive = ['mermaid']
# Pygments cannot follow a quote over several lines of a console session.
suppress_warnings = ['misc.highlighting_failure']
