foreach command : ['tbuild']
  executable(command, command + '.c', dependencies: pgtpt, install: true)
endforeach
