cmocka = dependency('cmocka', required: false, disabler: true, include_type: 'system')

unit_tests = [
]

foreach name : unit_tests
  test(name, executable(name.underscorify(), name + '_test.c', dependencies: [pgtpt, cmocka],
                        build_by_default: false), timeout: 120)
endforeach
