"""The course systems that we know."""

from .blackboard import Blackboard
from .brightspace import Brightspace
from .canvas import Canvas
from .moodle import Gradebook
from .moodle_worksheet import Worksheet
from .system import System

# Canvas is asked last, because a name like those of its downloads is the easiest to type by chance.
SYSTEMS: dict[str, System] = {
    system.name: system
    for system in (Brightspace(), Blackboard(), Worksheet(), Gradebook(), Canvas())
}
