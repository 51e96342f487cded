/* What a keyed step becomes when its state outgrows memory. Its input is partitioned by key, the
 * step's own operator runs on each partition in a small plan of its own, and the results are merged
 * by origin, which gives the order that one run would have. The operator knows nothing of this.
 *
 * A partition that is still too large is divided again, and each time one of its keys is set apart,
 * so division always ends. A join goes through the right rows of such a key a stretch at a time. */

#include "engine/crew.h"
#include "engine/run.h"
#include "engine/spill/rejoin.h"
#include "engine/spill/spilling.h"

/* The merges: one for each kind of journal, and one for the output. */
enum { OUTPUT = JOURNAL_KINDS, RESULTS };

/* The pages that one input of the small plan reads. */
typedef struct Share {
  const Partitions *partitions;
  uint32_t input, partition;
  size_t first_page, end_page;
  bool has_real_origins;
} Share;

/* Where the small plan's rows go, and which of their columns. */
typedef struct Keeping {
  Store *run;
  uint32_t first_column;
} Keeping;

typedef struct Divided {
  Partitions partitions;
  bool rejoins;
  Rejoin rejoin;
  Spill results[RESULTS];
  Operator op; /* the step's own, but that it leaves the config alone */
  Step watcher;
  Node *sources[2], *part, *keeper;
  Run *run;
  uint32_t partition;
  int journal; /* the one being merged */
  Turn journal_turn;
  Origin last_of_first; /* in the first input */
  bool has_failed;
  Error failure; /* the one that a single run would have met first */
} Divided;

/* --- The small plan: sources, the part, and a keeper of its rows --- */

static Status begin_share(Step *step, Error *error) {
  (void)error;
  const Share *share = step->config;
  step->tasks = share->end_page - share->first_page;
  return OK;
}

static Status produce_share(Task *task, Batch *batch) {
  const Share *share = task->step->config;
  TRY(partitions_read(share->partitions, share->input, share->partition,
                      share->first_page + task->index, batch, task->error));
  return share->has_real_origins ? partitions_restore_origins(share->partitions, batch, task->error)
                                 : OK;
}

static const Operator share_reader = {.name = "partition",
                                      .config_size = sizeof(Share),
                                      .begin = begin_share,
                                      .produce = produce_share};

static Status keep_batch(Task *task, Batch *batch) {
  const Keeping *keeping = task->step->config;
  Batch kept = *batch;
  kept.columns += keeping->first_column;
  kept.capacity = kept.width -= keeping->first_column;
  return task_store(task, task->step->state, keeping->run, &kept);
}

static Status prepare_keeper(Step *step, Error *error) {
  return step->phase == 0 ? step_read(step, 0, keep_batch)
                          : store_seal(((const Keeping *)step->config)->run, error);
}

static const Operator keeper = {.name = "keep",
                                .config_size = sizeof(Keeping),
                                .state_size = sizeof(Turn),
                                .prepare = prepare_keeper};

static Status make_part(Step *step, Divided *divided, Node *const *inputs) {
  Node *whole = step->node;
  divided->op = *whole->op;
  divided->op.forget = NULL;
  Node *part = divided->part =
      node_create(whole->session, &divided->op, inputs, whole->input_count);
  if (!part)
    return ERR_MEMORY;
  part->options = whole->options;
  part->label = whole->label;
  part->streams = whole->streams;
  part->schema = schema_borrow(&whole->schema);
  part->config = whole->config;
  part->counter_count = whole->counter_count;
  part->division = whole->division;
  part->division.depth++;
  part->division.whole = whole->division.whole ? whole->division.whole : whole;
  return OK;
}

static Status make_plan(Step *step, Divided *divided) {
  const Node *whole = step->node;
  Node **inputs = ARENA_ARRAY(&step->arena, Node *, whole->input_count);
  if (!inputs)
    return ERR_MEMORY;
  memcpy((void *)inputs, (const void *)whole->inputs, whole->input_count * sizeof(Node *));
  for (uint32_t i = 0; i < divided->partitions.input_count; i++) {
    if (!(inputs[i] = divided->sources[i] = node_create(whole->session, &share_reader, NULL, 0)))
      return ERR_MEMORY;
    inputs[i]->schema = schema_borrow(&whole->inputs[i]->schema);
  }
  TRY(make_part(step, divided, inputs));
  if (!(divided->keeper = node_create(whole->session, &keeper, &divided->part, 1)))
    return ERR_MEMORY;
  divided->keeper->audits = step->recording ? step->audits : 0;
  return OK;
}

/* --- Running it on each partition --- */

static Share *share_of(const Divided *divided, uint32_t input) {
  return divided->sources[input]->config;
}

/* Points the sources at the partition's rows, or at its next stretch. False if there are none. */
static bool choose_shares(const Step *step, Divided *divided) {
  bool any_rows = false;
  for (uint32_t input = 0; input < divided->partitions.input_count; input++) {
    const Store *store = &divided->partitions.rows[input][divided->partition];
    Share *share = share_of(divided, input);
    size_t first = share->partition == divided->partition && input == 1 ? share->end_page : 0;
    *share =
        (Share){&divided->partitions, input, divided->partition, first, store_pages(store), false};
    if (input == 1 && divided->partition == LONE_PARTITION && step->node->division.pairs_rows) {
      size_t stretch = step->host->memory.limit / 32 / step->host->batch_bytes + 1;
      share->end_page = min_size(share->end_page, first + stretch);
    }
    any_rows |= store->rows > 0;
  }
  return any_rows;
}

static Status start_part(Step *step, Divided *divided) {
  Division *division = &divided->part->division;
  division->lone_key = divided->partitions.first_keys[divided->partition];
  division->fallback =
      divided->partition == LONE_PARTITION ? division->last_resort : step->node->division.fallback;
  Merge *output = &divided->results[OUTPUT].merge;
  Keeping *keeping = divided->keeper->config;
  *keeping = (Keeping){merge_add_run(output), step->node->schema.count - output->width};
  divided->run = keeping->run ? run_create(&divided->keeper, 1, RUN_WHOLE) : NULL;
  return divided->run ? OK : ERR_MEMORY;
}

static Status copy_journal(const Store *journal, Merge *merge, Arena *arena, Error *error) {
  Store *run = merge_add_run(merge);
  if (!run)
    return ERR_MEMORY;
  for (size_t page = 0; page < store_pages(journal); page++) {
    ArenaMark mark = arena_mark(arena);
    PackedRows rows;
    TRY(store_load(journal, page, arena, &rows, error));
    TRY(store_append(run, rows.bytes, rows.count, error));
    arena_rewind(arena, mark);
  }
  return store_seal(run, error);
}

static Status add_record(Step *step, Divided *divided, const Step *part, Error *error) {
  const Share *last = share_of(divided, divided->partitions.input_count - 1);
  for (uint32_t i = 0; i < step->node->counter_count; i++)
    step->counters[i] += part->counters[i];
  if (!step->recording)
    return OK;
  step->counts.cells_changed += part->counts.cells_changed;
  step->counts.rows_rejected += part->counts.rows_rejected;
  step->counts.rows_matched += last->first_page == 0 ? part->counts.rows_matched : 0;
  for (int kind = 0; kind < JOURNAL_KINDS; kind++)
    if (step_journal(part, kind)->rows > 0)
      TRY(copy_journal(step_journal(part, kind), &divided->results[kind].merge, &step->arena,
                       error));
  return OK;
}

/* A second input is read first, and an error that names no row comes after those that do. */
static uint64_t lateness(const Divided *divided, Origin fault) {
  return fault ? fault - divided->last_of_first - 1 : UINT64_MAX;
}

/* The message may name a row by its stand-in, so then the part runs again, with real origins. */
static Status note_failure(Step *step, Divided *divided, Origin fault, Error *error) {
  if (divided->has_failed && lateness(divided, fault) >= lateness(divided, step->first_fault))
    return OK;
  divided->has_failed = true;
  divided->failure = *error;
  step->first_fault = fault;
  if (divided->partitions.real_origins.size == 0)
    return OK;
  for (uint32_t input = 0; input < divided->partitions.input_count; input++)
    share_of(divided, input)->has_real_origins = true;
  Status status = run_to_end(divided->keeper, RUN_WHOLE, error);
  divided->failure = *error;
  return status == ERR_DATA ? OK : status;
}

static Status finish_part(Step *step, Divided *divided, Status status, Error *error) {
  const Step *part = run_root(divided->run, 0)->inputs[0];
  const Share *last = share_of(divided, divided->partitions.input_count - 1);
  Origin fault = part->first_fault;
  TRY(status == OK ? add_record(step, divided, part, error) : OK);
  run_free(divided->run);
  divided->run = NULL;
  divided->partition +=
      last->end_page == store_pages(&divided->partitions.rows[last->input][last->partition]);
  return status == ERR_DATA ? note_failure(step, divided, fault, error) : status;
}

static Status work_on_part(Step *step, Divided *divided, Error *error) {
  if (!divided->run && !choose_shares(step, divided)) {
    divided->partition++;
    return OK;
  }
  if (!divided->run)
    TRY(start_part(step, divided));
  bool done = false;
  Status status = run_step(divided->run, run_time_left(step->run), &done, error);
  return status != OK || done ? finish_part(step, divided, status, error) : OK;
}

/* --- The step --- */

static Status start_watcher(Step *step, Step *watcher, Error *error) {
  const Division *division = &step->node->division;
  if (!division->watcher || division->whole)
    return OK;
  *watcher = (Step){.node = step->node,
                    .config = step->config,
                    .state = arena_zeroed(&step->arena, 1, division->watcher->state_size),
                    .host = step->host,
                    .arena = arena_make(&step->host->memory)};
  return watcher->state ? division->watcher->prepare(watcher, error) : ERR_MEMORY;
}

static Status watch(Task *task, Step *watcher, Batch view) {
  Step *step = task->step;
  task->step = watcher;
  Status status = step->node->division.watcher->transform(task, &view);
  task->step = step;
  return status;
}

static void close_watcher(Step *watcher) {
  if (watcher->state)
    watcher->node->division.watcher->close(watcher);
  arena_free(&watcher->arena);
  watcher->state = NULL;
}

static Status partition_batch(Task *task, Batch *batch) {
  Divided *divided = task->step->state;
  if (divided->watcher.state)
    TRY(watch(task, &divided->watcher, *batch));
  return task_partition(task, &divided->partitions, batch);
}

static Status finish_input(Step *step, Divided *divided, Error *error) {
  if (step->phase == 1)
    divided->last_of_first = divided->partitions.last_origin;
  if (divided->watcher.state)
    TRY(step->node->division.watcher->end(&divided->watcher, error));
  close_watcher(&divided->watcher);
  return partitions_seal(&divided->partitions, error);
}

static Status merge_result(Task *task, Batch *batch, int result) {
  Divided *divided = task->step->state;
  TRY(task_merge(task, &divided->results[result], batch));
  return partitions_restore_origins(&divided->partitions, batch, task->error);
}

static Status merge_journal(Task *task, Batch *batch) {
  Divided *divided = task->step->state;
  int kind = divided->journal - 1;
  TRY(merge_result(task, batch, kind));
  return task_store(task, &divided->journal_turn, step_journal(task->step, kind), batch);
}

/* The change log needs the whole text of the rows that are removed. And steps that rejoin may all
 * flow at once, each with a merge open, so only a few do. */
static bool should_rejoin(const Step *step) {
  enum { MOST_AT_ONCE = 2 };
  size_t count, rejoining = 0;
  Step *const *steps = run_steps(step->run, &count);
  for (size_t i = 0; i < count; i++)
    rejoining += steps[i] != step && steps[i]->fell_back && steps[i]->streams > 0;
  return step->node->division.extends_rows && !step_logs_changes(step) && rejoining < MOST_AT_ONCE;
}

static Status set_up(Step *step, Divided *divided, Error *error) {
  const Node *node = step->node;
  divided->rejoins = should_rejoin(step);
  bool needs_all = node->division.extends_rows && !divided->rejoins;
  uint32_t width = node->schema.count - (divided->rejoins ? node->inputs[0]->schema.count : 0);
  step->streams = divided->rejoins;
  step->own->records_ahead = true;
  TRY(start_watcher(step, &divided->watcher, error));
  TRY(partitions_init(&divided->partitions, step, needs_all ? (Columns){0} : node->division.needed,
                      error));
  for (int result = 0; result < RESULTS; result++)
    TRY(spill_init(&divided->results[result], step, BY_ORIGIN,
                   result == OUTPUT ? width : ENTRY_WIDTH, 1, error));
  return make_plan(step, divided);
}

static Status prepare(Step *step, Error *error) {
  Divided *divided = step->state;
  if (step->phase <= divided->partitions.input_count)
    TRY(step->phase == 0 ? set_up(step, divided, error) : finish_input(step, divided, error));
  if (step->phase < divided->partitions.input_count)
    return step_read(step, step->phase, partition_batch);
  if (divided->partition < PARTITIONS) {
    TRY(work_on_part(step, divided, error));
    return step_tasks(step, 0, pass_batch_on);
  }
  if (divided->has_failed)
    return FAIL(error, ERR_DATA, "%s", divided->failure.message);
  partitions_free_rows(&divided->partitions);
  bool has_journal_to_merge = step->recording && divided->journal++ < JOURNAL_KINDS;
  return has_journal_to_merge ? step_tasks(step, UNTIL_STOPPED, merge_journal) : OK;
}

static Status begin(Step *step, Error *error) {
  (void)error;
  Divided *divided = step->state;
  if (!divided->rejoins)
    return step_begin_merge(step, &divided->results[OUTPUT]);
  rejoin_begin(&divided->rejoin, &divided->partitions, &divided->results[OUTPUT].merge);
  step->tasks = 0;
  return OK;
}

static Status transform(Task *task, Batch *batch) {
  return task_rejoin(task, &((Divided *)task->step->state)->rejoin, batch);
}

static Status produce(Task *task, Batch *batch) {
  return merge_result(task, batch, OUTPUT);
}

static Status end(Step *step, Error *error) {
  const Node *node = step->node;
  return node->op->end ? node->op->end(step, error) : OK;
}

static void close_divided(Step *step) {
  Divided *divided = step->state;
  close_watcher(&divided->watcher);
  run_free(divided->run);
  node_release(divided->keeper);
  node_release(divided->part);
  node_release(divided->sources[0]);
  node_release(divided->sources[1]);
  partitions_free(&divided->partitions);
  rejoin_free(&divided->rejoin);
  for (int result = 0; result < RESULTS; result++)
    spill_free(&divided->results[result]);
}

static const Operator divider = {
    .name = "divide",
    .state_size = sizeof(Divided),
    .prepare = prepare,
    .begin = begin,
    .transform = transform,
    .produce = produce,
    .end = end,
    .close = close_divided,
};

void node_divide_by(Node *node, const KeyLayout *keys, const KeyLayout *second_keys) {
  Division *division = &node->division;
  division->keys[0] = keys;
  division->keys[1] = second_keys;
  division->fallback = keys->count > 0 || second_keys ? &divider : division->last_resort;
}
