sources += files(
  'batch.c',
  'calendar.c',
  'convert.c',
  'decimal.c',
  'moment_format.c',
  'moment_parse.c',
  'number_format.c',
  'number_parse.c',
  'outcome.c',
  'render.c',
  'text.c',
  'type.c',
)
