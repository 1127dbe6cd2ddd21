/* Where things are made: the sites of objects and classes, and the meters that count them. */
#ifndef MJ_OBSERVE_BIRTHS_H
#define MJ_OBSERVE_BIRTHS_H

#include "offheap/offheap.h"

/* What a live block is for. */
mj_block_use mj_block_use_of(const mj_block *block);

/* A table's key for the objects of one class from one site, which may be NULL. */
uintptr_t mj_site_key(const mj_trace *site, const mj_class *cls);

/* An empty share of those. It holds the site, and owns a copy of the name from the pool. */
mj_share mj_share_begin(mj_trace *site, const mj_class *cls);

#endif
