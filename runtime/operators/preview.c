/* A sink that takes the first rows of a dataset for display, and stops there however long it is.
 *
 * Its result is a series of items, each a tag, a size, a colon and that many bytes: `r` how many
 * rows were seen, `n` a column's name, `k` its kind, then its cells, `v` a value or `m` missing.
 * Settling a column may read a whole file, so an unsettled one is judged by the rows seen. */
#include <inttypes.h>
#include <stdio.h>

#include "engine/operator.h"
#include "table/cell_value.h"
#include "values/survey.h"

enum { LONGEST_SHOWN = 500 };

typedef struct Sample {
  Survey survey;
  Buffer cells;
} Sample;

typedef struct Preview {
  Turn turn;
  uint64_t seen, shown, enough;
  Sample *samples;
  uint32_t count;
} Preview;

static Status keep_cell(Step *step, Sample *sample, Cell cell) {
  Slice text = cell_text(cell);
  text.size = text_offset(text, LONGEST_SHOWN);
  cell.bytes = arena_copy(&step->arena, text);
  cell.size = (uint32_t)text.size;
  return cell.bytes ? buffer_append(&sample->cells, &cell, sizeof cell) : ERR_MEMORY;
}

static Status sample_column(Step *step, Sample *sample, const Cell *cells, uint64_t count) {
  const Preview *preview = step->state;
  if (!cells)
    return ERR_MEMORY;
  for (uint64_t row = 0; row < count; row++) {
    survey_add(&sample->survey, cell_text(cells[row]));
    if (preview->seen + row < preview->shown)
      TRY(keep_cell(step, sample, cells[row]));
  }
  return OK;
}

static Status sample_batch(Task *task, Batch *batch) {
  Preview *preview = task->step->state;
  TRY(turn_take(task, &preview->turn));
  uint64_t count = min_size(batch->count, preview->enough - preview->seen);
  for (uint32_t column = 0; column < preview->count && count > 0; column++)
    TRY(sample_column(task->step, &preview->samples[column], batch_cells(batch, column), count));
  preview->seen += count;
  if (preview->seen == preview->enough)
    task_stop(task);
  turn_give(task, &preview->turn);
  return OK;
}

static Status start_sampling(Step *step) {
  Preview *preview = step->state;
  const Node *input = step->node->inputs[0];
  preview->shown = (uint64_t)option_integer(&step->node->options, "rows");
  preview->enough = (uint64_t)option_integer(&step->node->options, "enough");
  preview->samples = ARENA_ZEROED(&step->arena, Sample, input->schema.count);
  if (!preview->samples)
    return ERR_MEMORY;
  preview->count = input->schema.count;
  for (uint32_t column = 0; column < preview->count; column++) {
    survey_init(&preview->samples[column].survey, node_spelling(input, column));
    preview->samples[column].cells = buffer_make(&step->host->memory);
  }
  return step_read(step, 0, sample_batch);
}

static Status put_item(Buffer *result, char tag, Slice text) {
  char head[32];
  TRY(buffer_append(result, head, (size_t)snprintf(head, sizeof head, "%c%zu:", tag, text.size)));
  return buffer_append_slice(result, text);
}

static Status put_column(Buffer *result, const Field *field, const Sample *sample) {
  const Traits *traits = field->traits;
  Spelling spelling = traits->settled ? traits->spelling : survey_finish(&sample->survey);
  TRY(put_item(result, 'n', slice_of(field->name)));
  TRY(put_item(result, 'k', slice_of(kind_name(spelling.kind))));
  for (size_t row = 0; row < BUFFER_COUNT(&sample->cells, Cell); row++) {
    Cell cell = BUFFER_ITEMS(&sample->cells, Cell)[row];
    TRY(put_item(result, cell_is_missing(&spelling, cell) ? 'm' : 'v', cell_text(cell)));
  }
  return OK;
}

static Status prepare(Step *step, Error *error) {
  (void)error;
  if (step->phase == 0)
    return start_sampling(step);
  const Preview *preview = step->state;
  const Field *fields = step->node->inputs[0]->schema.fields;
  char seen[32];
  snprintf(seen, sizeof seen, "%" PRIu64, preview->seen);
  TRY(put_item(&step->result, 'r', slice_of(seen)));
  for (uint32_t column = 0; column < preview->count; column++)
    TRY(put_column(&step->result, &fields[column], &preview->samples[column]));
  return OK;
}

static void close_preview(Step *step) {
  Preview *preview = step->state;
  for (uint32_t column = 0; column < preview->count; column++)
    buffer_free(&preview->samples[column].cells);
}

const Operator preview_operator = {
    .name = "preview",
    .state_size = sizeof(Preview),
    .reads_once = true,
    .takes_empty = true,
    .prepare = prepare,
    .close = close_preview,
};
