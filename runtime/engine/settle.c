/* Settles columns' Traits by surveying their values where they were made, in a short run of its own
 * that stops as soon as every survey has seen enough. */
#include "engine/blend.h"
#include "engine/run.h"
#include "values/survey.h"

typedef struct Subject {
  uint32_t column;
  Survey survey;
} Subject;

typedef struct Inquiry {
  Subject *subjects;
  uint32_t count;
  uint64_t rows_left; /* it stops after so many, whatever is still open */
  Turn turn;
} Inquiry;

static Status feed_survey(Subject *subject, Batch *batch, uint32_t count) {
  const Cell *cells = batch_cells(batch, subject->column);
  if (!cells)
    return ERR_MEMORY;
  for (uint32_t row = 0; row < count && !survey_is_done(&subject->survey); row++) {
    subject->survey.row = batch->origins[row];
    survey_add(&subject->survey, cell_text(cells[row]));
  }
  return OK;
}

static Status survey_batch(Task *task, Batch *batch) {
  Inquiry *inquiry = *(Inquiry *const *)task->step->config;
  TRY(turn_take(task, &inquiry->turn));
  uint32_t count = (uint32_t)min_size(batch->count, inquiry->rows_left);
  inquiry->rows_left -= count;
  bool all_done = true;
  for (Subject *subject = inquiry->subjects; subject < inquiry->subjects + inquiry->count;
       subject++) {
    if (!survey_is_done(&subject->survey))
      TRY(feed_survey(subject, batch, count));
    all_done &= survey_is_done(&subject->survey);
  }
  if (all_done || inquiry->rows_left == 0)
    task_stop(task);
  turn_give(task, &inquiry->turn);
  return OK;
}

static Status read_input(Step *step, Error *error) {
  (void)error;
  return step->phase == 0 ? step_read(step, 0, survey_batch) : OK;
}

static const Operator surveyor = {
    .name = "survey", .config_size = sizeof(Inquiry *), .reads_once = true, .prepare = read_input};

static Status inquire(Node *source, Inquiry *inquiry, Error *error) {
  Node *node = node_create(source->session, &surveyor, &source, 1);
  if (!node)
    return ERR_MEMORY;
  *(Inquiry **)node->config = inquiry;
  Status status = run_to_end(node, RUN_PEEK, error);
  node_release(node);
  return status;
}

static void add_subject(Inquiry *inquiry, const Traits *traits, Kind use) {
  Subject *subject = &inquiry->subjects[inquiry->count++];
  subject->column = traits->column;
  survey_init(&subject->survey, &traits->spelling);
  subject->survey.wants_numbers = use == KIND_NUMBER;
  subject->survey.wants_dates = use == KIND_DATE;
}

static Status survey_all(Node *source, uint64_t rows, Arena *arena, Inquiry *inquiry,
                         Error *error) {
  *inquiry =
      (Inquiry){.subjects = ARENA_ARRAY(arena, Subject, source->schema.count), .rows_left = rows};
  if (!inquiry->subjects)
    return ERR_MEMORY;
  for (uint32_t column = 0; column < source->schema.count; column++) {
    add_subject(inquiry, source->schema.fields[column].traits, KIND_UNKNOWN);
    inquiry->subjects[column].column = column;
  }
  return inquire(source, inquiry, error);
}

static bool depends_on_file(Survey survey) {
  DecimalMark as_it_is = survey_finish(&survey).mark;
  survey.spelling.file_uses_commas = true;
  return survey.spelling.file_may_use_commas && survey.saw_point_or_group &&
         survey_finish(&survey).mark != as_it_is;
}

/* `1.250` is a decimal unless the file uses decimal commas, which any column may show, far down. */
static Status consult_other_columns(Node *source, Inquiry *inquiry, Arena *arena, Error *error) {
  bool matters = false, uses_commas = false;
  for (uint32_t i = 0; i < inquiry->count; i++)
    matters |= depends_on_file(inquiry->subjects[i].survey);
  Inquiry all = {0};
  if (matters)
    TRY(survey_all(source, UINT64_MAX, arena, &all, error));
  for (uint32_t column = 0; column < all.count; column++) {
    const Survey *survey = &all.subjects[column].survey;
    uses_commas |= survey_saw_decimal_commas(survey) && survey_finish(survey).kind == KIND_NUMBER;
  }
  for (uint32_t i = 0; i < inquiry->count; i++) {
    Spelling *spelling = &inquiry->subjects[i].survey.spelling;
    spelling->file_uses_commas |= uses_commas && spelling->file_may_use_commas;
  }
  return OK;
}

/* Looks among the first rows for a column of numbers or dates that uses `NA` for missing. */
static Status find_marker_user(Node *source, Arena *arena, const char **name, Error *error) {
  Inquiry inquiry;
  TRY(survey_all(source, SURVEY_VALUES, arena, &inquiry, error));
  for (uint32_t column = 0; column < inquiry.count && !*name; column++) {
    const Survey *survey = &inquiry.subjects[column].survey;
    Kind kind = survey_finish(survey).kind;
    if (survey->saw_usual_marker && (kind == KIND_NUMBER || kind_is_moment(kind)))
      *name = source->schema.fields[column].name;
  }
  return OK;
}

/* `NA` in a column of text may be Namibia, but if the file's numbers use it too, it may not. */
static Status warn_of_markers(Node *source, const Inquiry *inquiry, Arena *arena, Error *error) {
  const char *user = NULL;
  for (uint32_t i = 0; i < inquiry->count && source->input_count == 0; i++) {
    const Field *field = &source->schema.fields[inquiry->subjects[i].column];
    const Spelling *spelling = &field->traits->spelling;
    if (!inquiry->subjects[i].survey.saw_usual_marker || spelling->kind != KIND_TEXT ||
        spelling->markers)
      continue;
    if (!user)
      TRY(find_marker_user(source, arena, &user, error));
    if (!user)
      break;
    TRY(node_notice(source,
                    "column \"%s\" is text, so NA and its like are values there, though they mean "
                    "missing in \"%s\"; list them in nullValues if they mean that in both",
                    text_excerpt(slice_of(field->name)).text, text_excerpt(slice_of(user)).text));
  }
  return OK;
}

static void locate(Doubt *doubt, Sources *sources) {
  if (origin_line(doubt->row) == 0)
    return;
  SourceName source = sources_find(sources, doubt->row);
  doubt->source = source.name.bytes;
  doubt->unit = source.unit;
  doubt->row = origin_line(doubt->row);
}

static bool is_open(const Traits *traits, Kind use) {
  return !traits->settled || (use != KIND_UNKNOWN && !(traits->settled_for & 1 << use));
}

/* Settles those of the columns, from the first, that were made where the first was. */
static Status settle_kin(const Node *input, Columns columns, Kind use, Arena *arena, Error *error) {
  Node *source = input->schema.fields[columns.items[0]].traits->source;
  Inquiry inquiry = {.subjects = ARENA_ARRAY(arena, Subject, columns.count),
                     .rows_left = UINT64_MAX};
  Traits **kin = ARENA_ARRAY(arena, Traits *, columns.count);
  if (!inquiry.subjects || !kin)
    return ERR_MEMORY;
  for (uint32_t i = 0; i < columns.count; i++) {
    Traits *traits = kin[inquiry.count] = input->schema.fields[columns.items[i]].traits;
    if (traits->source == source && is_open(traits, use))
      add_subject(&inquiry, traits, use);
  }
  TRY(inquire(source, &inquiry, error));
  TRY(consult_other_columns(source, &inquiry, arena, error));
  for (uint32_t i = 0; i < inquiry.count; i++) {
    kin[i]->spelling = survey_finish(&inquiry.subjects[i].survey);
    locate(&kin[i]->spelling.mark_doubt, &source->session->sources);
    locate(&kin[i]->spelling.order_doubt, &source->session->sources);
  }
  TRY(blends_settle(kin, inquiry.count, use, arena, error));
  for (uint32_t i = 0; i < inquiry.count; i++) {
    kin[i]->settled = true;
    kin[i]->settled_for |= 1 << use;
  }
  return warn_of_markers(source, &inquiry, arena, error);
}

Status node_settle_for(Node *input, Columns columns, Kind use, Error *error) {
  use = kind_is_moment(use) ? KIND_DATE : use;
  for (; columns.count > 0; columns.items++, columns.count--) {
    if (!is_open(input->schema.fields[columns.items[0]].traits, use))
      continue;
    Arena arena = arena_make(&input->host->memory);
    Status status = settle_kin(input, columns, use, &arena, error);
    arena_free(&arena);
    TRY(status);
  }
  return OK;
}

Status node_settle(Node *input, Columns columns, Error *error) {
  return node_settle_for(input, columns, KIND_UNKNOWN, error);
}
