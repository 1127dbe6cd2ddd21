foreach part : ['native', 'jni', 'runtime', 'reflect', 'unsafe']
  subdir(part)
endforeach
