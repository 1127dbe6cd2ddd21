vm_sources += files(
  'analysis.c', 'attributes.c', 'bytecode.c', 'classpath.c', 'code.c', 'constants.c', 'descriptor.c',
  'format_attributes.c', 'format_constants.c', 'format_members.c', 'format_names.c', 'operands.c', 'image.c', 'inference.c',
  'null_message.c', 'opcodes.c', 'parser.c', 'rejection.c', 'shape.c', 'stackmap.c', 'subroutines.c',
  'transfer.c', 'transfer_members.c', 'vtypes.c',
)
