sources += files(
  'job.c',
  'log.c',
  'progress.c',
  'step.c',
)
