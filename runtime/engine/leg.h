/* A leg is one source and the steps that its batches go through. For the engine alone.
 *
 * It is a chain, or a tree where several outputs share an input. The way from the source to one
 * consumer is a lane. Each lane stops or fails by itself, just as if it were the whole leg.
 * While tasks run, what is not atomic is used only under the crew's lock. */
#ifndef LIMPA_ENGINE_LEG_H
#define LIMPA_ENGINE_LEG_H

#include "engine/operator.h"

#define NO_TASK UINT64_MAX

typedef struct Lane {
  const struct Link *consumer;
  _Atomic uint64_t last_task; /* later ones are not wanted */
  uint64_t stopped_at;        /* the first task that called task_stop, or NO_TASK */
  const struct Link *stopper; /* where; of several, the furthest downstream */
  uint64_t failed_at;         /* the first that failed, or NO_TASK */
  Status failure;
  Error error;
} Lane;

/* A leg's links are in an array, each followed by all those that it feeds. */
typedef struct Link {
  Step *step;
  BatchFunction function;
  uint32_t input;
  bool has_output;         /* false for a pass of `prepare` */
  const struct Link *end;  /* past those that it feeds */
  Lane *lanes, *lanes_end; /* those that go through it */
} Link;

typedef struct Leg {
  const Link *source;
  uint64_t tasks;
} Leg;

void link_open_lanes(const Link *link, uint64_t last_task);

/* These two end every lane through the link: after this task, or before it. */
void link_stop(const Link *link, uint64_t task);
void link_fail(const Link *link, uint64_t task, Status status, const Error *error);

/* The last task that any of its lanes wants. It needs no lock. */
uint64_t link_last_task(const Link *link);

/* Whether, as of this task, every lane through the link has ended somewhere after it. */
bool link_has_given_enough(const Link *link, uint64_t task);

/* A failure does not count if an earlier task has stopped the lane. */
static inline bool lane_has_failed(const Lane *lane) {
  return lane->failed_at != NO_TASK && lane->failed_at <= lane->stopped_at;
}

/* Whether `lane` serves an earlier output than `other`, so that its error is the one to give. */
bool lane_precedes(const Lane *lane, const Lane *other);

/* Once an output has failed for good, ends the lanes of those after it. Those before it go on, as
 * they may fail too. No task before `oldest_task` is under way. */
void leg_drop_futile_lanes(const Leg *leg, uint64_t oldest_task);

#endif
