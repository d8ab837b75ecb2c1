sources += files(
  'expression.c',
  'job.c',
  'log.c',
  'progress.c',
  'select.c',
  'step.c',
)
