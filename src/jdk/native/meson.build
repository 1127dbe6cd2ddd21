vm_sources += files('allocation.c', 'attributes.c', 'descriptors.c', 'exports.c', 'files.c', 'hooks.c', 'host_files.c',
  'identity.c', 'inputs.c', 'libraries.c', 'likeness.c', 'native.c', 'outside.c', 'paths.c', 'private.c',
  'processes.c', 'sockets.c', 'streams.c', 'transfer.c', 'versions.c', 'waiting.c')

# For the shape of a z_stream. The JDK's libzip and ours both load it anyway.
vm_dependencies += dependency('zlib')
