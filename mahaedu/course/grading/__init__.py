"""From what was handed in to grades and feedback. ``whole_class`` takes these steps in order.

1. ``inbox`` reads every file, and ``entries`` sorts them by student.
2. ``selection`` picks the one file to grade for each.
3. ``scoring`` compares it with the key, and holds what is in doubt. ``functions`` gets the results
   of the student's code.
4. ``settling`` puts the instructor's ``decisions`` on top. They are read from the ``marks_folder``.
5. ``returning``, ``report`` and ``marking_page`` write what goes back.
"""
