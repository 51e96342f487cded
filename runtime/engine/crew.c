#include "engine/crew.h"

#include <math.h>

#include "base/system.h"
#include "engine/homes.h"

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
  link_open_lanes(leg.source, crew->last_task);
  crew->has_failure = false;
  crew->done = crew->rows = 0;
  crew->total = leg.tasks == UNTIL_STOPPED ? 0 : leg.tasks;
  lock_release(&crew->lock);
}

Arena *task_home(Task *task, Homes *homes) {
  return task_worker(task)->home = &homes->arenas[task->worker];
}

/* The worker lets all others pass meanwhile, but stays busy, so that the leg cannot end. */
static void tend_home(Worker *worker) {
  Arena *home = worker->home;
  worker->home = NULL;
  if (!home || worker->crew->size == 1 || !arena_wants_spare(home))
    return;
  worker->number = NO_TASK;
  crew_wake(worker->crew);
  arena_prepare_spare(home);
}

/* --- With the lock held --- */

static bool has_task_to_claim(const Crew *crew) {
  return !crew->paused && crew->next_task <= crew->last_task;
}

static void follow_lanes(Crew *crew) {
  if (!crew->disbanded)
    crew->last_task = link_last_task(crew->leg.source);
}

static uint64_t oldest_task(const Crew *crew) {
  uint64_t oldest = NO_TASK;
  for (unsigned i = 0; i < crew->started; i++)
    oldest = crew->workers[i].number < oldest ? crew->workers[i].number : oldest;
  return oldest;
}

static void claim_task(Worker *worker) {
  Crew *crew = worker->crew;
  worker->task.index = crew->next_task - crew->first_task;
  worker->number = crew->next_task++;
  crew->busy++;
}

static void retire_task(Worker *worker) {
  Crew *crew = worker->crew;
  worker->number = NO_TASK;
  crew->busy--;
  if (crew->has_failure) {
    leg_drop_futile_lanes(&crew->leg, oldest_task(crew));
    follow_lanes(crew);
  }
  if (crew->sleepers > 0 || (crew->busy == 0 && !has_task_to_claim(crew)))
    signal_wake_all(&crew->signal);
}

/* Goes on with the worker's task if it has paused, and else starts the next. */
static void do_task(Worker *worker, double deadline) {
  if (worker->number == NO_TASK)
    claim_task(worker);
  lock_release(&worker->crew->lock);
  bool finished = task_run(worker, deadline);
  if (finished)
    tend_home(worker);
  lock_acquire(&worker->crew->lock);
  if (finished)
    retire_task(worker);
}

static void *serve(void *argument) {
  Worker *worker = argument;
  Crew *crew = worker->crew;
  lock_acquire(&crew->lock);
  while (!crew->disbanded) {
    if (has_task_to_claim(crew))
      do_task(worker, INFINITY);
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
  Worker *caller = &crew->workers[0];
  do {
    hire_if_worthwhile(crew);
    if (run_an_errand(crew))
      continue;
    if (caller->number != NO_TASK || (has_task_to_claim(crew) && (has_time || crew->started == 1)))
      do_task(caller, deadline);
    else if (!leg_has_ended(crew))
      nap(crew, deadline);
  } while (!leg_has_ended(crew) && !crew->session->interrupted && system_seconds() < deadline);
}

/* --- Taking the lock --- */

/* Between steps the other threads work on, to the end of the leg. */
Status crew_work(Crew *crew, double deadline, bool *ended) {
  lock_acquire(&crew->lock);
  if (crew->paused)
    signal_wake_all(&crew->signal);
  crew->paused = false;
  lead(crew, deadline);
  *ended = leg_has_ended(crew);
  lock_release(&crew->lock);
  return crew->session->interrupted ? ERR_CANCELLED : OK;
}

void task_stop(Task *task) {
  Worker *worker = task_worker(task);
  if (worker->link == worker->crew->leg.source || !task->step->audits)
    task_end_lanes(task);
}

void task_end_lanes(Task *task) {
  Worker *worker = task_worker(task);
  lock_acquire(&worker->crew->lock);
  link_stop(worker->link, worker->number);
  follow_lanes(worker->crew);
  lock_release(&worker->crew->lock);
}

/* Only the last task that is wanted can have stopped its lanes, so the others need no lock. */
bool task_has_given_enough(Task *task) {
  Worker *worker = task_worker(task);
  if (worker->number != link_last_task(worker->link))
    return false;
  lock_acquire(&worker->crew->lock);
  bool enough = link_has_given_enough(worker->link, worker->number);
  lock_release(&worker->crew->lock);
  return enough;
}

/* The task may go on in other lanes, so those who wait for it in these must be woken now. */
void crew_fail(Worker *worker, Status status) {
  Crew *crew = worker->crew;
  lock_acquire(&crew->lock);
  if (worker->number <= link_last_task(worker->link)) {
    link_fail(worker->link, worker->number, status, &worker->error);
    crew->has_failure = true;
    follow_lanes(crew);
    signal_wake_all(&crew->signal);
  }
  lock_release(&crew->lock);
}

Status task_check(Task *task) {
  const Worker *worker = task_worker(task);
  uint64_t number = worker->number;
  bool wanted = number <= worker->crew->last_task && number <= link_last_task(worker->link);
  return wanted && !worker->crew->session->interrupted ? OK : ERR_CANCELLED;
}

void crew_wake(Crew *crew) {
  if (crew->sleepers == 0)
    return;
  lock_acquire(&crew->lock);
  signal_wake_all(&crew->signal);
  lock_release(&crew->lock);
}

bool crew_await(Worker *worker, bool (*is_ready)(const Worker *, const void *), const void *subject,
                double deadline) {
  Crew *crew = worker->crew;
  for (int spin = 0; spin <= crew->spins; spin++) {
    if (is_ready(worker, subject))
      return true;
    thread_relax();
  }
  lock_acquire(&crew->lock);
  crew->sleepers++;
  bool is_over;
  while (!(is_over = is_ready(worker, subject) || task_check(&worker->task) != OK) &&
         system_seconds() < deadline) {
    if (worker->task.worker > 0)
      signal_wait(&crew->signal, &crew->lock);
    else if (!run_an_errand(crew))
      nap(crew, deadline);
  }
  crew->sleepers--;
  lock_release(&crew->lock);
  return is_over;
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
