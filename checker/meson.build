sources += files(
  'attributes.c',
  'catalog.c',
  'checker.c',
  'files.c',
  'groups.c',
  'operators.c',
  'plan.c',
  'schemas.c',
  'scope.c',
  'steps.c',
)
