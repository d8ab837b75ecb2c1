pg_config = find_program('pg_config')
add_project_arguments(
  '-DTPT_PG_SYSCONFDIR="@0@"'.format(run_command(pg_config, '--sysconfdir', check: true).stdout().strip()),
  language: 'c',
)

sources += files(
  'local.c',
  'servers.c',
  'session.c',
)
