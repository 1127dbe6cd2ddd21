/* Telling the host's files apart, and naming one that is open. */
#ifndef MJ_BASE_HOST_H
#define MJ_BASE_HOST_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

static inline bool mj_is_same_file(const struct stat *first, const struct stat *second)
{
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

typedef struct mj_proc_link {
    char text[sizeof "/proc/self/fd/2147483647"];
} mj_proc_link;

/* A path that leads to a descriptor's file, even if that has no name. */
static inline mj_proc_link mj_link_of(int number)
{
    mj_proc_link link;
    snprintf(link.text, sizeof link.text, "/proc/self/fd/%d", number);
    return link;
}

#endif
