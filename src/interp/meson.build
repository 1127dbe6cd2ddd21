vm_sources += files('boxes.c', 'calls.c', 'emitter.c', 'faults.c', 'frames.c', 'linkage.c', 'pairs.c', 'quicken.c',
  'shortcuts.c', 'translate.c', 'translate_control.c', 'translate_objects.c', 'translate_values.c', 'unwind.c')

# Left to itself, GCC merges the jumps that end the handlers, and the processor can no longer predict them.
loop = static_library('loop', 'interpreter.c',
  c_args: cc.get_supported_arguments('-fno-crossjumping', '-fno-gcse', '-fno-tree-tail-merge',
    '-fno-tree-slp-vectorize', '-fcf-protection=none', '--param=max-goto-duplication-insns=100'),
  include_directories: [public_headers, include_directories('..')],
  dependencies: jdk_headers,
  override_options: ['b_lto=false'])
vm_objects += loop.extract_all_objects(recursive: false)
