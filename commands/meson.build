shared = files('arguments.c', 'variables.c')

executable('tbuild', 'tbuild.c', 'tbuild_options.c', shared, dependencies: pgtpt, install: true)
executable('tpt', 'tpt.c', 'bteq/requests.c', 'bteq/script.c', 'check/check.c', 'check/report.c', shared,
  dependencies: pgtpt,
  install: true,
)
