from .notebooks.lab import copy_notebooks as copy_notebooks
from .notebooks.lab import open_lab as open_lab
from .notebooks.lab import start_copying as start_copying
from .print.pdf import build_pdf as build_pdf
from .site.build import build_site as build_site
from .site.serve import Viewer as Viewer
from .site.serve import local_server as local_server
from .sources import BuildError as BuildError
