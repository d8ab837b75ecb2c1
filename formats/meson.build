sources += files(
  'body.c',
  'delimited_reader.c',
  'delimited_writer.c',
  'input.c',
  'output.c',
  'reader.c',
  'record_reader.c',
  'scan.c',
  'transcode.c',
  'writer.c',
)
