executable('tbuild', 'tbuild.c', 'arguments.c', dependencies: pgtpt, install: true)
executable('tpt', 'tpt.c', 'arguments.c', 'bteq/requests.c', 'bteq/script.c', dependencies: pgtpt, install: true)
