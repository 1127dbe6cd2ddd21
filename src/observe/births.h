/* Where things are made: the sites of objects and classes, and the meters that count them. */
#ifndef MJ_OBSERVE_BIRTHS_H
#define MJ_OBSERVE_BIRTHS_H

#include "offheap/offheap.h"

/* What a live block is for. */
mj_block_use mj_block_use_of(const mj_block *block);

#endif
