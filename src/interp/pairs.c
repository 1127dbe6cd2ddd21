#include "interp/pairs.h"

#define LEADER_NUMBER(name) LEADER_##name,
#define FOLLOWER_NUMBER(name, ...) FOLLOWER_##name,
enum { NO_LEADER, MJ_LEADERS(LEADER_NUMBER) };
enum { NO_FOLLOWER, MJ_FOLLOWERS(FOLLOWER_NUMBER, ) FOLLOWERS_END };

#define LEADER_ROW(name) [MJ_OP_##name] = LEADER_##name,
#define FOLLOWER_ROW(name, ...) [MJ_OP_##name] = FOLLOWER_##name,
static const uint8_t leaders[MJ_OP_COUNT] = {MJ_LEADERS(LEADER_ROW)};
static const uint8_t followers[MJ_OP_COUNT] = {MJ_FOLLOWERS(FOLLOWER_ROW, )};

void mj_pair(const mj_translation *translation, size_t index)
{
    if (index >= translation->count - 1) return;
    size_t leader = leaders[translation->sites[index].op],
           follower = followers[translation->sites[index + 1].op];
    if (!leader || !follower) return;
    mj_instruction *first = &translation->instructions[index];
    if (first[0].handler == mj_handlers[MJ_OP_RESOLVE] || first[1].handler == mj_handlers[MJ_OP_RESOLVE])
        return;
    first->handler = mj_handlers[MJ_OP_COUNT + (leader - 1) * (FOLLOWERS_END - 1) + follower - 1];
}
