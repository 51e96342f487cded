#include "engine/crew.h"

#include <math.h>

#include "base/system.h"

/* A leg of no more tasks than this is not worth starting threads for. */
enum { SOLO_TASKS = 2 };

/* A thread is started only if the memory limit is this many batches for each. */
enum { BATCHES_PER_THREAD = 128 };

/* Turns are short, and waking a sleeping thread takes about as long as this many spins.
 * With more threads than processors, spinning would only hold up the one whose turn it is. */
enum { SPINS = 4000 };

/* The calling thread sleeps no longer than this, so that it notices an interrupt. */
static const double NAP_SECONDS = 0.02;

/* With less time than this, it leaves tasks to the other threads, as one might overrun. */
static const double SHORT_STEP_SECONDS = 0.05;

Status crew_init(Crew *crew, Session *session) {
  Memory *memory = &session->host.memory;
  size_t affordable = memory->limit / BATCHES_PER_THREAD / session->host.batch_bytes;
  unsigned size = (unsigned)max_size(1, min_size(session->host.threads, affordable));
  *crew = (Crew){.session = session, .size = size, .started = 1, .next_task = 1};
  lock_init(&crew->lock);
  signal_init(&crew->signal);
  crew->workers = memory_zeroed(memory, crew->size * sizeof(Worker));
  if (!crew->workers)
    return ERR_MEMORY;
  for (unsigned i = 0; i < crew->size; i++) {
    Worker *worker = &crew->workers[i];
    worker->task = (Task){
        .scratch = &worker->scratch, .room = &worker->room, .error = &worker->error, .worker = i};
    worker->crew = crew;
    worker->scratch = arena_make(memory);
    worker->room = worker->entries = buffer_make(memory);
    worker->number = NO_TASK;
  }
  return OK;
}

void crew_free(Crew *crew) {
  lock_acquire(&crew->lock);
  crew->disbanded = true;
  crew->last_task = 0;
  signal_wake_all(&crew->signal);
  lock_release(&crew->lock);
  for (unsigned i = 1; i < crew->started; i++)
    thread_join(&crew->workers[i].thread);
  for (unsigned i = 0; crew->workers && i < crew->size; i++) {
    arena_free(&crew->workers[i].scratch);
    buffer_free(&crew->workers[i].room);
    buffer_free(&crew->workers[i].entries);
  }
  memory_free(&crew->session->host.memory, crew->workers);
  signal_free(&crew->signal);
  lock_free(&crew->lock);
}

void crew_assign(Crew *crew, Leg leg) {
  lock_acquire(&crew->lock);
  crew->paused = true;
  crew->leg = leg;
  crew->first_task = crew->next_task;
  crew->last_task = leg.tasks == UNTIL_STOPPED ? NO_TASK - 1 : crew->first_task + leg.tasks - 1;
  crew->stopped_at = crew->failed_at = NO_TASK;
  crew->done = crew->rows = 0;
  crew->total = leg.tasks == UNTIL_STOPPED ? 0 : leg.tasks;
  lock_release(&crew->lock);
}

/* --- With the lock held --- */

static bool has_task_to_claim(const Crew *crew) {
  return !crew->paused && crew->next_task <= crew->last_task;
}

static void want_no_task_after(Crew *crew, uint64_t number) {
  if (number < crew->last_task)
    crew->last_task = number;
}

static void record_failure(Worker *worker, Status status) {
  Crew *crew = worker->crew;
  if (worker->number >= crew->failed_at)
    return;
  crew->failed_at = worker->number;
  crew->failure = status;
  crew->error = worker->error;
  want_no_task_after(crew, worker->number);
}

static void do_next_task(Worker *worker) {
  Crew *crew = worker->crew;
  worker->task.index = crew->next_task - crew->first_task;
  worker->number = crew->next_task++;
  crew->busy++;
  lock_release(&crew->lock);
  Status status = task_run(worker);
  lock_acquire(&crew->lock);
  if (status != OK)
    record_failure(worker, status);
  worker->number = NO_TASK;
  crew->busy--;
  if (crew->sleepers > 0 || (crew->busy == 0 && !has_task_to_claim(crew)))
    signal_wake_all(&crew->signal);
}

static void *serve(void *argument) {
  Worker *worker = argument;
  Crew *crew = worker->crew;
  lock_acquire(&crew->lock);
  while (!crew->disbanded) {
    if (has_task_to_claim(crew))
      do_next_task(worker);
    else
      signal_wait(&crew->signal, &crew->lock);
  }
  lock_release(&crew->lock);
  return NULL;
}

/* If the system has no thread to give, fewer do the same work. */
static void hire_if_worthwhile(Crew *crew) {
  uint64_t known =
      crew->leg.tasks == UNTIL_STOPPED ? crew->next_task - crew->first_task + 1 : crew->leg.tasks;
  while (known > SOLO_TASKS && has_task_to_claim(crew) && crew->started < crew->size) {
    if (crew->started == 1)
      crew->spins = crew->size <= system_processors() ? SPINS : 0;
    Worker *worker = &crew->workers[crew->started];
    if (!thread_start(&worker->thread, serve, worker))
      return;
    crew->started++;
  }
}

/* The calling thread runs one errand, if there is any, with the lock released. */
static bool run_an_errand(Crew *crew) {
  for (unsigned i = 1; i < crew->started; i++) {
    Errand *errand = &crew->workers[i].errand;
    if (!errand->waiting)
      continue;
    lock_release(&crew->lock);
    errand->status = errand->function(&crew->workers[i].task, errand->argument);
    lock_acquire(&crew->lock);
    errand->waiting = false;
    signal_wake_all(&crew->signal);
    return true;
  }
  return false;
}

static void nap(Crew *crew, double deadline) {
  signal_wait_until(&crew->signal, &crew->lock, fmin(deadline, system_seconds() + NAP_SECONDS));
}

static bool leg_has_ended(const Crew *crew) {
  return crew->next_task > crew->last_task && crew->busy == 0;
}

/* Each call does something, so that even the shortest steps come to an end. */
static void lead(Crew *crew, double deadline) {
  bool has_time = deadline - system_seconds() >= SHORT_STEP_SECONDS;
  do {
    hire_if_worthwhile(crew);
    if (run_an_errand(crew))
      continue;
    if (has_task_to_claim(crew) && (has_time || crew->started == 1))
      do_next_task(&crew->workers[0]);
    else if (!leg_has_ended(crew))
      nap(crew, deadline);
  } while (!leg_has_ended(crew) && !crew->session->interrupted && system_seconds() < deadline);
}

/* --- Taking the lock --- */

/* Between steps the other threads work on, to the end of the leg. */
Status crew_work(Crew *crew, double deadline, bool *ended, Error *error) {
  lock_acquire(&crew->lock);
  if (crew->paused)
    signal_wake_all(&crew->signal);
  crew->paused = false;
  lead(crew, deadline);
  *ended = leg_has_ended(crew);
  bool failed = *ended && crew->failed_at <= crew->last_task;
  if (failed)
    *error = crew->error;
  lock_release(&crew->lock);
  return crew->session->interrupted ? ERR_CANCELLED : failed ? crew->failure : OK;
}

void task_stop(Task *task) {
  if (task_worker(task)->link == 0 || !task->step->audits)
    task_end_leg(task);
}

void task_end_leg(Task *task) {
  Worker *worker = task_worker(task);
  Crew *crew = worker->crew;
  lock_acquire(&crew->lock);
  if (worker->number <= crew->stopped_at) {
    crew->stopped_link = worker->number < crew->stopped_at
                             ? worker->link
                             : max_size(worker->link, crew->stopped_link);
    crew->stopped_at = worker->number;
    want_no_task_after(crew, worker->number);
  }
  lock_release(&crew->lock);
}

Status task_check(Task *task) {
  Worker *worker = task_worker(task);
  bool unwanted = worker->number > worker->crew->last_task || worker->crew->session->interrupted;
  return unwanted ? ERR_CANCELLED : OK;
}

void crew_wake(Crew *crew) {
  if (crew->sleepers == 0)
    return;
  lock_acquire(&crew->lock);
  signal_wake_all(&crew->signal);
  lock_release(&crew->lock);
}

/* Whoever stops or fails the run does so before giving up a turn, so that is checked last. */
Status crew_await(Worker *worker, bool (*is_ready)(const Worker *, const void *),
                  const void *subject) {
  Crew *crew = worker->crew;
  for (int spin = 0; spin <= crew->spins; spin++) {
    if (is_ready(worker, subject))
      return task_check(&worker->task);
    thread_relax();
  }
  lock_acquire(&crew->lock);
  crew->sleepers++;
  while (!is_ready(worker, subject) && task_check(&worker->task) == OK) {
    if (worker->task.worker > 0)
      signal_wait(&crew->signal, &crew->lock);
    else if (!run_an_errand(crew))
      nap(crew, INFINITY);
  }
  crew->sleepers--;
  lock_release(&crew->lock);
  return task_check(&worker->task);
}

/* The caller may be using the task, so a worker waits for it unless the caller is gone for good. */
Status task_on_caller(Task *task, Status (*function)(Task *task, void *argument), void *argument) {
  Worker *worker = task_worker(task);
  Crew *crew = worker->crew;
  if (task->worker == 0)
    return function(task, argument);
  lock_acquire(&crew->lock);
  worker->errand.function = function;
  worker->errand.argument = argument;
  worker->errand.status = ERR_CANCELLED;
  worker->errand.waiting = true;
  signal_wake_all(&crew->signal);
  while (worker->errand.waiting && !crew->disbanded)
    signal_wait(&crew->signal, &crew->lock);
  lock_release(&crew->lock);
  return worker->errand.status;
}
