/* One task's trip through its leg, and the turns that it takes on the way. */
#include "engine/crew.h"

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
  const Link *link = &worker->crew->leg.links[worker->link];
  Step *step = link->step;
  if (link->has_output && step->recording)
    step->counts.rows_out += batch->count;
  if (link->has_output && (step_may_fall_back(step) || step->own->to_skip > 0))
    TRY(skip_sent_rows(&worker->task, batch));
  return step->recording ? journal_flush(&worker->task) : OK;
}

/* A step that runs out of memory in mid-flow must not fail the task, since the steps after it have
 * to finish what they have begun. It ends the leg, and gives no more rows. */
static Status call_link(Worker *worker, const Link *link, Batch *batch) {
  Step *step = link->step;
  if (!link->has_output || !step_may_fall_back(step))
    return link->function(&worker->task, batch);
  if (step->own->overflowed_at != worker->number) {
    Status status = link->function(&worker->task, batch);
    if (status != ERR_MEMORY || !step->host->memory.outgrown)
      return status;
    step->own->overflowed_at = worker->number;
    task_end_leg(&worker->task);
  }
  worker->entries.size = 0;
  return batch_reset(batch, 0, step->node->schema.count, NULL);
}

static void enter_link(Worker *worker, size_t place) {
  const Link *link = &worker->crew->leg.links[place];
  worker->link = place;
  worker->task.step = link->step;
  worker->task.input = link->input;
}

static Status follow_links(Worker *worker, size_t first, Batch *batch) {
  const Leg *leg = &worker->crew->leg;
  for (size_t place = first; place < leg->link_count; place++) {
    if (place == 1)
      worker->crew->rows += batch->count;
    enter_link(worker, place);
    TRY(call_link(worker, &leg->links[place], batch));
    TRY(leave_link(worker, batch));
  }
  return OK;
}

Status task_run(Worker *worker) {
  const Leg *leg = &worker->crew->leg;
  arena_rewind(&worker->scratch, (ArenaMark){0});
  worker->entries.size = 0;
  worker->error.message[0] = '\0';
  worker->task.last = true;
  if (leg->tasks != UNTIL_STOPPED)
    task_progress(&worker->task, worker->task.index + 1, leg->tasks);
  Batch batch = {.scratch = &worker->scratch};
  TRY(batch_reset(&batch, 0, leg->links[0].step->node->schema.count, NULL));
  return follow_links(worker, 0, &batch);
}

Status task_emit(Task *task, Batch *piece) {
  Worker *worker = task_worker(task);
  TRY(task_check(task));
  size_t place = worker->link;
  bool last = task->last;
  task->last = false;
  Status status = leave_link(worker, piece);
  if (status == OK)
    status = follow_links(worker, place + 1, piece);
  task->last = last;
  enter_link(worker, place);
  return status;
}

void task_progress(Task *task, uint64_t done, uint64_t total) {
  Crew *crew = task_worker(task)->crew;
  atomic_store_explicit(&crew->done, done, memory_order_relaxed);
  atomic_store_explicit(&crew->total, total, memory_order_relaxed);
}

/* Tasks are claimed in order, so every earlier one has ended or is on some worker now. */
static bool is_my_turn(const Worker *worker, const void *subject) {
  const Turn *turn = subject;
  uint64_t mine = worker->number;
  for (unsigned i = 0; i < worker->crew->size; i++) {
    uint64_t theirs = worker->crew->workers[i].number;
    if (theirs < mine && turn->passed[i] < theirs)
      return false;
  }
  return true;
}

Status turn_take(Task *task, Turn *turn) {
  return crew_await(task_worker(task), is_my_turn, turn);
}

void turn_give(Task *task, Turn *turn) {
  if (!task->last)
    return;
  turn->passed[task->worker] = task_worker(task)->number;
  crew_wake(task_worker(task)->crew);
}

Status task_number_rows(Task *task, RowCounter *counter, uint32_t count, uint64_t *first) {
  TRY(turn_take(task, &counter->turn));
  *first = counter->rows;
  counter->rows += count;
  if (counter->too_many > 0 && counter->rows >= counter->too_many)
    return FAIL(task->error, ERR_IO, "the input grew while it was being read; run this again");
  turn_give(task, &counter->turn);
  return OK;
}

Status task_store(Task *task, Turn *turn, Store *store, Batch *batch) {
  Slice packed;
  TRY(rows_pack(batch, task->room, task->scratch, &packed));
  TRY(turn_take(task, turn));
  TRY(store_append_rows(store, packed, batch->count, task->error));
  turn_give(task, turn);
  return OK;
}
