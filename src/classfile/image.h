/* The JDK's run-time image (lib/modules), read in place from a mapping.
 *
 * An image is read-only, so one mapping serves every VM of the process and is never unmapped. */
#ifndef MJ_CLASSFILE_IMAGE_H
#define MJ_CLASSFILE_IMAGE_H

#include "base/arena.h"
#include "base/error.h"

typedef struct mj_image mj_image;

const mj_image *mj_image_open(const char *path, mj_error *error);

/* The whole mapping. */
mj_bytes mj_image_bytes(const mj_image *image);

/* The file "/<module>/<class_name>.class"; its `data` is NULL if there is none. */
mj_bytes mj_image_find_class(const mj_image *image, const char *module, const char *class_name);

#endif
