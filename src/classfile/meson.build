vm_sources += files(
  'attributes.c', 'bytecode.c', 'classpath.c', 'code.c', 'constants.c', 'descriptor.c', 'image.c',
  'opcodes.c', 'parser.c', 'shape.c', 'subroutines.c',
)
