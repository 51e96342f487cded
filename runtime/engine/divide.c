/* What a keyed step becomes when its state outgrows memory. Its input is partitioned by key, the
 * step's own operator runs on each partition in a small plan of its own, and the results are merged
 * by origin, which gives the order that one run would have. The operator knows nothing of this.
 *
 * A partition that is still too large is divided again, and each time one of its keys is set apart,
 * so division always ends. A join goes through the right rows of such a key a stretch at a time. */

#include "engine/journal.h"
#include "engine/partition.h"
#include "engine/run.h"
#include "engine/spilling.h"

/* The merges: one for each kind of journal, and one for the output. */
enum { OUTPUT = JOURNAL_KINDS, RESULTS };

/* The pages that one input of the small plan reads. */
typedef struct Share {
  const Store *store;
  size_t first_page, end_page;
  const Partitions *restorer; /* set if the rows are to have their real origins */
} Share;

typedef struct Divided {
  Partitions partitions;
  Spill results[RESULTS];
  Operator op; /* the step's own, without what must happen only once */
  Node *sources[2], *part, *keeper;
  Run *run;
  uint32_t partition;
  int journal; /* the one being merged */
  Turn journal_turn;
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
  TRY(store_read(share->store, share->first_page + task->index, batch, task->error));
  return share->restorer ? partitions_restore_origins(share->restorer, batch, task->error) : OK;
}

static const Operator share_reader = {.name = "partition",
                                      .config_size = sizeof(Share),
                                      .begin = begin_share,
                                      .produce = produce_share};

static Status keep_batch(Task *task, Batch *batch) {
  return task_store(task, task->step->state, *(Store *const *)task->step->config, batch);
}

static Status prepare_keeper(Step *step, Error *error) {
  return step->phase == 0 ? step_read(step, 0, keep_batch)
                          : store_seal(*(Store *const *)step->config, error);
}

static const Operator keeper = {.name = "keep",
                                .config_size = sizeof(Store *),
                                .state_size = sizeof(Turn),
                                .prepare = prepare_keeper};

static Status make_part(Step *step, Divided *divided, Node *const *inputs) {
  Node *whole = step->node;
  divided->op = *whole->op;
  divided->op.forget = NULL;
  if (whole->division.ends_on_counts)
    divided->op.end = NULL;
  Node *part = divided->part =
      node_create(whole->session, &divided->op, inputs, whole->input_count);
  if (!part)
    return ERR_MEMORY;
  part->options = whole->options;
  part->label = whole->label;
  part->streams = whole->streams;
  part->schema = schema_borrow(&whole->schema);
  part->config = whole->config;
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
  divided->keeper->audits = step->audits;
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
    size_t first = share->store == store && input == 1 ? share->end_page : 0;
    *share = (Share){store, first, store_pages(store), NULL};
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
  Store *run = *(Store **)divided->keeper->config = merge_add_run(&divided->results[OUTPUT].merge);
  divided->run = run ? run_create(&divided->keeper, 1, RUN_WHOLE) : NULL;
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

static Status finish_part(Step *step, Divided *divided, Error *error) {
  Step *part = run_root(divided->run, 0)->inputs[0];
  const Share *last = share_of(divided, divided->partitions.input_count - 1);
  step->counts.cells_changed += part->counts.cells_changed;
  step->counts.rows_rejected += part->counts.rows_rejected;
  step->counts.rows_matched += last->first_page == 0 ? part->counts.rows_matched : 0;
  for (int kind = 0; kind < JOURNAL_KINDS; kind++)
    if (step_journal(part, kind)->rows > 0)
      TRY(copy_journal(step_journal(part, kind), &divided->results[kind].merge, &step->arena,
                       error));
  run_free(divided->run);
  divided->run = NULL;
  divided->partition += last->end_page == store_pages(last->store);
  return OK;
}

/* The message may name a row by its stand-in, so the part runs again, with real origins. */
static Status explain_failure(Divided *divided, Error *error) {
  run_free(divided->run);
  divided->run = NULL;
  for (uint32_t input = 0; input < divided->partitions.input_count; input++)
    share_of(divided, input)->restorer = &divided->partitions;
  Status status = run_to_end(divided->keeper, RUN_WHOLE, error);
  return status == OK ? ERR_DATA : status;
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
  if (status == ERR_DATA && divided->partitions.real_origins.size > 0)
    return explain_failure(divided, error);
  return status == OK && done ? finish_part(step, divided, error) : status;
}

/* --- The step --- */

static Status partition_batch(Task *task, Batch *batch) {
  return task_partition(task, &((Divided *)task->step->state)->partitions, batch);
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

static Status set_up(Step *step, Divided *divided, Error *error) {
  TRY(partitions_init(&divided->partitions, step, error));
  for (int result = 0; result < RESULTS; result++) {
    uint32_t width = result == OUTPUT ? step->node->schema.count : ENTRY_WIDTH;
    TRY(spill_init(&divided->results[result], step, BY_ORIGIN, width, 1, error));
  }
  return make_plan(step, divided);
}

static Status prepare(Step *step, Error *error) {
  Divided *divided = step->state;
  TRY(step->phase == 0 ? set_up(step, divided, error)
                       : partitions_seal(&divided->partitions, error));
  if (step->phase < divided->partitions.input_count)
    return step_read(step, step->phase, partition_batch);
  if (divided->partition < PARTITIONS) {
    TRY(work_on_part(step, divided, error));
    return step_tasks(step, 0, pass_batch_on);
  }
  temp_file_close(&divided->partitions.file.temp);
  return divided->journal++ < JOURNAL_KINDS ? step_tasks(step, UNTIL_STOPPED, merge_journal) : OK;
}

static Status begin(Step *step, Error *error) {
  (void)error;
  merge_rewind(&((Divided *)step->state)->results[OUTPUT].merge);
  step->tasks = UNTIL_STOPPED;
  return OK;
}

static Status produce(Task *task, Batch *batch) {
  return merge_result(task, batch, OUTPUT);
}

static Status end(Step *step, Error *error) {
  const Node *node = step->node;
  return node->division.ends_on_counts && node->op->end ? node->op->end(step, error) : OK;
}

static void close_divided(Step *step) {
  Divided *divided = step->state;
  run_free(divided->run);
  node_release(divided->keeper);
  node_release(divided->part);
  node_release(divided->sources[0]);
  node_release(divided->sources[1]);
  partitions_free(&divided->partitions);
  for (int result = 0; result < RESULTS; result++)
    spill_free(&divided->results[result]);
}

static const Operator divider = {
    .name = "divide",
    .state_size = sizeof(Divided),
    .prepare = prepare,
    .begin = begin,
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
