sources += files(
  'classes.c',
  'database.c',
  'dataconnector/connector.c',
  'dataconnector/file_reader.c',
  'dataconnector/file_writer.c',
  'dataconnector/paths.c',
  'ddl.c',
  'export.c',
  'load/load.c',
  'load/loader.c',
  'load/rejects.c',
  'load/stream.c',
)
