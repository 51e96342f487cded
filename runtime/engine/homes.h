/* Where a step keeps what must outlive its tasks: an arena per worker, so none needs a turn. */
#ifndef LIMPA_ENGINE_HOMES_H
#define LIMPA_ENGINE_HOMES_H

#include "engine/operator.h"

typedef struct Homes {
  Arena arenas[MAX_THREADS];
} Homes;

static inline void homes_init(Homes *homes, Memory *memory) {
  for (unsigned worker = 0; worker < MAX_THREADS; worker++)
    homes->arenas[worker] = arena_make(memory);
}

/* Not while tasks run. Zeroed homes may be freed. */
static inline void homes_free(Homes *homes) {
  for (unsigned worker = 0; worker < MAX_THREADS; worker++)
    arena_free(&homes->arenas[worker]);
}

/* The worker's arena. Its next chunk is made ready between tasks, as a thread that waited for fresh
 * pages within one would hold up all those behind it. */
Arena *task_home(Task *task, Homes *homes);

#endif
