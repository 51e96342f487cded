#include "operators/stored.h"

#include "engine/run.h"

/* --- stored: gives the rows that its node holds --- */

typedef struct Stored {
  Store store;
  bool closed;
} Stored;

Store *stored_rows(Node *node) {
  if (node->op != &stored_operator)
    return NULL;
  Store *store = &((Stored *)node->config)->store;
  if (store->rows == 0)
    *store = store_make(node->host, node->schema.count);
  return store;
}

static void forget_rows(Node *node) {
  Stored *stored = node->config;
  store_free(&stored->store);
  stored->closed = true;
}

static Status begin_stored(Step *step, Error *error) {
  const Stored *stored = step->config;
  step->tasks = store_pages(&stored->store);
  return stored->closed ? FAIL(error, ERR_USAGE, "this dataset has been closed") : OK;
}

static Status produce_stored(Task *task, Batch *batch) {
  const Stored *stored = task->step->config;
  return store_read(&stored->store, task->index, batch, task->error);
}

const Operator stored_operator = {
    .name = "stored",
    .config_size = sizeof(Stored),
    .close_source = forget_rows,
    .forget = forget_rows,
    .begin = begin_stored,
    .produce = produce_stored,
};

/* --- collect: a sink that keeps its input's rows --- */

typedef struct Collection {
  Store store;
  Turn turn;
} Collection;

/* The copy will know nothing of where its columns were made, so their kinds are settled now. */
static Status plan_collect(Node *node, Error *error) {
  if (option_flag(&node->options, "settled"))
    return OK; /* the caller has settled those that need it */
  Columns all;
  TRY(node_all_columns(node, node->inputs[0], &all));
  return node_settle(node->inputs[0], all, error);
}

static Status collect_batch(Task *task, Batch *batch) {
  Collection *collection = task->step->state;
  return task_store(task, &collection->turn, &collection->store, batch);
}

static Status prepare_collect(Step *step, Error *error) {
  (void)error;
  if (step->phase > 0)
    return OK;
  ((Collection *)step->state)->store = store_make(step->host, step->node->schema.count);
  return step_read(step, 0, collect_batch);
}

static void close_collect(Step *step) {
  store_free(&((Collection *)step->state)->store);
}

const Operator collect_operator = {
    .name = "collect",
    .state_size = sizeof(Collection),
    .reads_once = true,
    .plan = plan_collect,
    .prepare = prepare_collect,
    .close = close_collect,
};

static Status copy_spelling(Spelling *spelling, Arena *arena) {
  DateFormat *format = &spelling->format;
  if (format->code && !(format->code = arena_copy(arena, (Slice){format->code, format->size})))
    return ERR_MEMORY;
  if (!spelling_has_own_markers(spelling))
    return OK;
  Slice *markers = ARENA_ARRAY(arena, Slice, spelling->marker_count);
  for (size_t i = 0; markers && i < spelling->marker_count; i++) {
    markers[i] = (Slice){arena_copy(arena, spelling->markers[i]), spelling->markers[i].size};
    if (!markers[i].bytes)
      return ERR_MEMORY;
  }
  spelling->markers = markers;
  return markers ? OK : ERR_MEMORY;
}

/* What the whole column has shown stands, though the rows that showed it may not be in the copy. */
static uint8_t settled_uses(const Traits *traits) {
  const Spelling *spelling = &traits->spelling;
  bool knows_mark = spelling->mark_is_inferred || is_contradicted(&spelling->mark_doubt);
  bool knows_order = spelling->order_is_inferred || is_contradicted(&spelling->order_doubt);
  return (uint8_t)(traits->settled_for | knows_mark << KIND_NUMBER | knows_order << KIND_DATE);
}

static Status copy_field(Node *node, const Field *field, Error *error) {
  TRY(node_new_field(node, field->name, KIND_UNKNOWN, error));
  Field *copy = &node->schema.fields[node->schema.count - 1];
  if (field->description &&
      !(copy->description = arena_copy(&node->arena, slice_of(field->description))))
    return ERR_MEMORY;
  copy->traits->spelling = field->traits->spelling;
  copy->traits->settled = field->traits->settled;
  copy->traits->settled_for = settled_uses(field->traits);
  copy->traits->by_value = field->traits->by_value;
  return copy_spelling(&copy->traits->spelling, &node->arena);
}

Status stored_from_collect(Step *collect, Node **node, Error *error) {
  if (collect->node->op != &collect_operator)
    return FAIL(error, ERR_USAGE, "this run has collected no rows");
  *node = node_create(collect->node->session, &stored_operator, NULL, 0);
  if (!*node)
    return ERR_MEMORY;
  (*node)->label = arena_copy(&(*node)->arena, SLICE("cache"));
  if (!(*node)->label)
    return ERR_MEMORY;
  const Schema *schema = &collect->node->schema;
  for (uint32_t column = 0; column < schema->count; column++)
    TRY(copy_field(*node, &schema->fields[column], error));
  Collection *collection = collect->state;
  *stored_rows(*node) = collection->store;
  collection->store = (Store){0};
  return OK;
}
