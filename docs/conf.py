"""The site's settings. Its source is the whole checkout, so that relative links mean the same here as on a git host."""

import sys
from importlib.metadata import version as installed_version
from pathlib import Path

from jupyter_client import KernelManager

sys.path.append(str(Path(__file__).parent / "_site"))

project = "gramzoo"
release = installed_version("gramzoo")
root_doc = "docs/index"
include_patterns = ["docs/*.md", "tutorials/*.ipynb", "CHANGELOG.md"]
exclude_patterns = [".*", "build", "**/.ipynb_checkpoints"]
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_copybutton", "mathml", "reference"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 4
highlight_language = "none"
smartquotes_action = "q"  # Two hyphens begin an option, and are no dash.

nb_execution_mode = "cache"
nb_execution_cache_path = str(Path(__file__).parents[1] / "build" / "notebooks")
nb_execution_in_temp = True
nb_execution_timeout = 900  # A cell may have to compile kernels.
nb_execution_show_tb = True
nb_merge_streams = True
nb_output_stderr = "warn"
KernelManager.transport_encryption.default_value = "auto"  # Or each kernel warns, and MyST-NB has no such setting.

autodoc_default_options = {"members": True, "member-order": "bysource", "exclude-members": "inventory_type"}
autodoc_inherit_docstrings = False
python_use_unqualified_type_names = True
python_maximum_signature_line_length = 80
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "gramzoo"
html_math_renderer = "mathml"
html_show_copyright = False
html_static_path = ["_site/style.css"]
html_css_files = ["style.css"]
html_extra_path = ["_site/index.html"]
copybutton_selector = "div:not(.output) > div.highlight pre"
