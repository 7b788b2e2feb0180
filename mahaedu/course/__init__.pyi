from .answers.checklist import check as check
from .answers.notebook.sheet import Sheet as Sheet
from .assigning.plan import ready_assignments as ready_assignments
from .assigning.release import assign as assign
from .exams.papers import exam as exam
from .exams.quizzes import quiz as quiz
from .grading.whole_class import grade as grade
from .lms.gradescope import write_autograder as write_autograder
