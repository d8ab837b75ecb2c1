script_scanner = custom_target(
  input: 'scanner.l',
  output: ['scanner.c', 'scanner.h'],
  command: [flex, '--outfile=@OUTPUT0@', '--header-file=@OUTPUT1@', '@INPUT@'],
)
generated += script_scanner
sources += [script_scanner[1], files('lexer.c', 'preprocess.c', 'variables.c')]
