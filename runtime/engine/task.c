/* One task's trip through its leg. Where one batch becomes several, for the branches of the leg or
 * as pieces, the trip leaves a Fork to come back to. So it needs no recursion, and can pause. */
#include <math.h>

#include "base/system.h"
#include "engine/crew.h"

typedef struct Fork {
  struct Fork *outer;
  const Link *link; /* that the batch has come from */
  Batch batch;
  bool last;          /* as in Task */
  ArenaMark mark;     /* what is past it in the scratch lasts for one branch or piece */
  const Link *branch; /* the next one to get the batch; NULL if it is made into pieces */
  PieceFunction make;
  void *cursor;
} Fork;

/* Counts the rows that a step has sent on, in order, and drops those that it has sent before. */
static Status skip_sent_rows(Task *task, Batch *batch) {
  struct StepPrivate *own = task->step->own;
  uint64_t first;
  TRY(task_number_rows(task, &own->sent, batch->count, &first));
  if (first >= own->to_skip)
    return OK;
  uint32_t skipped = (uint32_t)min_size(own->to_skip - first, batch->count);
  const uint32_t *rows = consecutive_ids(task->scratch, skipped, batch->count - skipped);
  return rows ? batch_select(batch, rows, batch->count - skipped) : ERR_MEMORY;
}

/* Accounts for a batch that leaves the link that the worker is at. */
static Status leave_link(Worker *worker, Batch *batch) {
  const Link *link = worker->link;
  Step *step = link->step;
  if (link == worker->crew->leg.source && link->end > link + 1)
    worker->crew->rows += batch->count;
  if (link->has_output && step->recording)
    step->counts.rows_out += batch->count;
  if (link->has_output && (step_may_fall_back(step) || step->own->to_skip > 0))
    TRY(skip_sent_rows(&worker->task, batch));
  return step->recording ? journal_flush(&worker->task) : OK;
}

/* A step that runs out of memory in mid-flow must not fail the task, since the steps after it have
 * to finish what they have begun. It ends its lanes, and gives no more rows. */
static Status call_link(Worker *worker, Batch *batch) {
  const Link *link = worker->link;
  Step *step = link->step;
  if (!link->has_output || !step_may_fall_back(step))
    return link->function(&worker->task, batch);
  if (step->own->overflowed_at != worker->number) {
    Status status = link->function(&worker->task, batch);
    if (status != ERR_MEMORY || !step->host->memory.outgrown)
      return status;
    step->own->overflowed_at = worker->number;
    task_end_lanes(&worker->task);
  }
  worker->entries.size = 0;
  return batch_reset(batch, 0, step->node->schema.count, NULL);
}

static void enter_link(Worker *worker, const Link *link) {
  worker->link = link;
  worker->task.step = link->step;
  worker->task.input = link->input;
}

static Status add_fork(Worker *worker, const Batch *batch, Fork way) {
  Fork *fork = ARENA_ARRAY(&worker->scratch, Fork, 1);
  if (!fork)
    return ERR_MEMORY;
  *fork = way;
  fork->outer = worker->fork;
  fork->link = worker->link;
  fork->batch = *batch;
  fork->last = worker->task.last;
  fork->mark = arena_mark(&worker->scratch);
  worker->fork = fork;
  return OK;
}

Status task_defer_pieces(Task *task, Batch *batch, PieceFunction make, void *cursor) {
  return add_fork(task_worker(task), batch, (Fork){.make = make, .cursor = cursor});
}

/* Takes a batch from the worker's link to a consumer, or to a new fork. */
static Status send_on(Worker *worker, Batch *batch) {
  for (const Fork *known = worker->fork; worker->fork == known;) {
    const Link *link = worker->link, *next = link + 1;
    TRY(leave_link(worker, batch));
    if (next == link->end)
      break;
    if (next->end != link->end)
      return add_fork(worker, batch, (Fork){.branch = next});
    enter_link(worker, next);
    TRY(call_link(worker, batch));
  }
  return OK;
}

static Status send_through(Worker *worker, Batch *batch) {
  const Fork *known = worker->fork;
  TRY(call_link(worker, batch));
  return worker->fork == known ? send_on(worker, batch) : OK;
}

/* A branch that has had enough of the task's pieces gets empty ones, so that it cannot fail. */
static Status take_branch(Worker *worker, Fork *fork) {
  enter_link(worker, fork->branch);
  fork->branch = fork->branch->end;
  if (fork->branch == fork->link->end)
    worker->fork = fork->outer;
  Batch copy;
  TRY(task_check(&worker->task));
  TRY(piece_copy(&fork->batch, &copy));
  if (task_has_given_enough(&worker->task))
    TRY(batch_reset(&copy, 0, copy.width, NULL));
  return send_through(worker, &copy);
}

static Status take_piece(Worker *worker, Fork *fork) {
  Task *task = &worker->task;
  Batch piece;
  bool is_last;
  TRY(task_check(task));
  TRY(task_next_piece(task, &fork->batch, fork->make, fork->cursor, &piece, &is_last));
  task->last &= is_last;
  turn_give(task, &task->step->own->pieces_turn);
  if (is_last)
    worker->fork = fork->outer;
  else
    worker->crew->rows += piece.count;
  return send_on(worker, &piece);
}

/* A failure ends only the lanes that go through the link where it happened. */
static void note_outcome(Worker *worker, Status status) {
  if (status == OK)
    return;
  crew_fail(worker, status);
  worker->entries.size = 0;
  while (worker->fork && worker->fork->link >= worker->link)
    worker->fork = worker->fork->outer;
}

/* Works on the forks down to `floor`, and gives false if the deadline comes first. A task cannot
 * pause inside an operator, so one that may have to does not go on to wait there for a turn that an
 * earlier task holds through all its pieces. It waits here. */
static bool finish_forks(Worker *worker, const Fork *floor, double deadline) {
  for (Fork *fork; (fork = worker->fork) && fork != floor;) {
    enter_link(worker, fork->link);
    if (fork->make && isfinite(deadline) &&
        !turn_await(worker, &fork->link->step->own->pieces_turn, deadline))
      return false;
    arena_rewind(&worker->scratch, fork->mark);
    worker->task.last = fork->last;
    note_outcome(worker, fork->make ? take_piece(worker, fork) : take_branch(worker, fork));
    if (worker->fork && worker->fork->make && system_seconds() >= deadline)
      return false;
  }
  return true;
}

static Status start_task(Worker *worker) {
  const Leg *leg = &worker->crew->leg;
  arena_rewind(&worker->scratch, (ArenaMark){0});
  worker->error.message[0] = '\0';
  worker->task.last = true;
  if (leg->tasks != UNTIL_STOPPED)
    task_progress(&worker->task, worker->task.index + 1, leg->tasks);
  enter_link(worker, leg->source);
  Batch batch = {.scratch = &worker->scratch};
  TRY(batch_reset(&batch, 0, leg->source->step->node->schema.count, NULL));
  return send_through(worker, &batch);
}

bool task_run(Worker *worker, double deadline) {
  if (!worker->fork)
    note_outcome(worker, start_task(worker));
  return finish_forks(worker, NULL, deadline);
}

Status task_emit(Task *task, Batch *piece) {
  Worker *worker = task_worker(task);
  TRY(task_check(task));
  const Link *link = worker->link;
  const Fork *floor = worker->fork;
  bool last = task->last;
  task->last = false;
  note_outcome(worker, send_on(worker, piece));
  finish_forks(worker, floor, INFINITY);
  task->last = last;
  enter_link(worker, link);
  return task_check(task);
}

void task_progress(Task *task, uint64_t done, uint64_t total) {
  Crew *crew = task_worker(task)->crew;
  atomic_store_explicit(&crew->done, done, memory_order_relaxed);
  atomic_store_explicit(&crew->total, total, memory_order_relaxed);
}
