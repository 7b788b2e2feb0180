from . import anomaly as anomaly
from . import course as course
from . import covariance as covariance
from . import datasets as datasets
from . import geometry as geometry
from . import groups as groups
from . import matching as matching
from . import plots as plots
from . import practice as practice
from . import widgets as widgets
from .anomaly import Detector as Detector
from .anomaly import StreamDetector as StreamDetector
from .geometry import Metric as Metric
from .geometry import SingularCovarianceError as SingularCovarianceError
from .geometry import diagnose as diagnose
from .groups import Classifier as Classifier
from .groups import compare_groups as compare_groups
from .matching import Design as Design
from .matching import Study as Study
from .practice import catalog as catalog
from .practice import exercise as exercise

__version__: str
