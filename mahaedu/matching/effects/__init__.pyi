from .analysis import effect as effect
from .resampling import bootstrap as bootstrap
from .result import Effect as Effect
from .rosenbaum import Sensitivity as Sensitivity
from .rosenbaum import sensitivity as sensitivity
from .weighting import weighted_effect as weighted_effect
