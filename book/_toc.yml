format: jb-book
root: index
parts:
  - chapters:
      - file: placement
  - caption: Part I. Geometry
    numbered: 2
    chapters:
      - file: chapters/01-euclidean
      - file: chapters/02-ranking
      - file: chapters/03-correlation
      - file: chapters/04-whitening
      - file: chapters/05-singular
  - chapters:
      - file: review/part-1
      - file: labs/geometry
  - caption: Part II. Matching
    numbered: 2
    chapters:
      - file: chapters/06-design
      - file: chapters/07-neighbours
      - file: chapters/08-calipers
      - file: chapters/09-full-matching
      - file: chapters/10-balance
      - file: chapters/11-dimension
      - file: chapters/12-uncertainty
      - file: chapters/13-case-study
  - chapters:
      - file: review/part-2
      - file: labs/matching
      - file: project-template
  - caption: Part III. Anomaly detection
    numbered: 2
    chapters:
      - file: chapters/14-distribution
      - file: chapters/15-robust
      - file: chapters/16-shrinkage
      - file: chapters/17-streams
  - chapters:
      - file: review/part-3
      - file: labs/anomalies
      - file: outliers-template
  - caption: Part IV. Groups and beyond
    numbered: 2
    chapters:
      - file: chapters/18-two-groups
      - file: chapters/19-classification
      - file: chapters/20-elsewhere
  - chapters:
      - file: review/part-4
      - file: labs/groups
      - file: groups-template
  - caption: Appendices
    chapters:
      - file: progress
      - file: appendix/matrices
      - file: appendix/standard-errors
      - file: appendix/glossary
      - file: appendix/corrections
      - file: appendix/packages
      - file: appendix/bibliography
  - caption: Model lab reports
    chapters:
      - file: labs/geometry-report
      - file: labs/matching-report
      - file: labs/anomalies-report
      - file: labs/groups-report
  - caption: Manual
    chapters:
      - file: manual/student-guide
      - file: manual/instructor-guide
      - file: manual/teaching
      - file: manual/lectures
      - file: manual/assignments
      - file: manual/grading
      - file: manual/course-systems
      - file: manual/exams
      - file: manual/marking-exams
      - file: manual/projects
      - file: manual/quizzes
      - file: manual/term
      - file: manual/writing-exercises
      - file: manual/hosting
      - file: manual/github-pages
      - file: manual/api
      - file: manual/speed
      - file: manual/calibration
