/* The threads of a run, and the tasks that they carry out. For the engine alone.
 *
 * A crew works on one leg at a time: one source and the chain that its batches go through. Tasks
 * are numbered as they are claimed, on and on through all legs, and a task only ever waits for
 * those with lower numbers. So there is no deadlock, and the first error is always the same one. */
#ifndef LIMPA_ENGINE_CREW_H
#define LIMPA_ENGINE_CREW_H

#include "engine/journal.h"

struct StepPrivate {
  size_t place; /* in the run's list of steps */
  unsigned uses;
  const Operator *op; /* the node's, or its fallback */
  bool prepared;
  bool has_begun;     /* its output has begun to flow before */
  bool records_ahead; /* its counts and journals are made in `prepare` */
  /* Of a step that has a fallback. When it runs out of memory in mid-flow, the fallback starts from
   * the first row, and those that have gone out already are skipped. */
  RowCounter sent;
  uint64_t to_skip;
  _Atomic uint64_t overflowed_at; /* the task in which it did, or 0 */
  /* The pass that `prepare` has asked for: over `input`, or else `tasks` tasks. */
  BatchFunction pass;
  Step *input;
  uint32_t input_number;
  uint64_t tasks;
  Store journals[JOURNAL_KINDS];
  Turn journal_turn;
};

/* Only then does a step have a host of its own, with a share of the memory. */
static inline bool step_may_fall_back(const Step *step) {
  return step->host != step->node->host;
}

typedef struct Link {
  Step *step;
  BatchFunction function;
  uint32_t input;
  bool has_output; /* false for a pass of `prepare` */
} Link;

typedef struct Leg {
  const Link *links;
  size_t link_count;
  uint64_t tasks;
} Leg;

#define NO_TASK UINT64_MAX

/* A function that a worker wants run on the calling thread. */
typedef struct Errand {
  Status (*function)(Task *task, void *argument);
  void *argument;
  Status status;
  atomic_bool waiting;
} Errand;

typedef struct Worker {
  Task task; /* first, so that a task leads to its worker */
  struct Crew *crew;
  size_t link; /* where in the leg its batch is */
  Arena scratch;
  Buffer room;
  Buffer entries; /* for the journal */
  Error error;
  _Atomic uint64_t number; /* of its task, or NO_TASK */
  Errand errand;
  Thread thread;
} Worker;

/* Worker 0 is the calling thread. What is not atomic changes only under the lock. */
typedef struct Crew {
  Session *session;
  Worker *workers;
  unsigned size, started, busy;
  int spins; /* before a thread that waits goes to sleep */
  Lock lock;
  Signal signal;
  atomic_uint sleepers;
  bool paused, disbanded;
  Leg leg;
  uint64_t first_task, next_task;
  _Atomic uint64_t last_task; /* later ones are not wanted */
  uint64_t stopped_at;        /* the first task that called task_stop, or NO_TASK */
  size_t stopped_link;
  uint64_t failed_at; /* the first that failed, or NO_TASK */
  Status failure;
  Error error;
  _Atomic uint64_t done, total, rows;
} Crew;

Status crew_init(Crew *crew, Session *session);

/* Abandons any tasks under way and ends the threads. A crew whose init failed may be freed. */
void crew_free(Crew *crew);

/* Begins a leg. The one before must have ended. */
void crew_assign(Crew *crew, Leg leg);

/* Works until the leg ends or the deadline passes. */
Status crew_work(Crew *crew, double deadline, bool *ended, Error *error);

/* --- Between crew.c and task.c --- */

static inline Worker *task_worker(Task *task) {
  return (Worker *)task;
}

/* As task_stop, even in an audited step. */
void task_end_leg(Task *task);

/* Carries the worker's task through the leg. */
Status task_run(Worker *worker);

/* Waits until `is_ready`. Whoever makes that true must then call crew_wake. */
Status crew_await(Worker *worker, bool (*is_ready)(const Worker *, const void *),
                  const void *subject);
void crew_wake(Crew *crew);

#endif
