vm_sources += files('arrays.c', 'class_info.c', 'constant_pool.c', 'inner_classes.c', 'invoke.c', 'loading.c',
  'member_names.c', 'members.c', 'mirrors.c')
