from . import effects as effects
from .design import Design as Design
from .effects import Effect as Effect
from .options import DesignOptions as DesignOptions
from .study import Study as Study
