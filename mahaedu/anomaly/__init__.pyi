from . import laws as laws
from .detector import Detector as Detector
from .stream import StreamDetector as StreamDetector
from .stream import Verdict as Verdict
