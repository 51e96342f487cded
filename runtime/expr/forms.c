/* The terms that are not functions of their arguments' values: constants, columns, and those that
 * choose, row by row, which arguments to evaluate at all. */
#include "expr/term.h"
#include "table/cell_value.h"

static void fill(Value *results, Rows rows, Value value) {
  for (uint32_t place = 0; place < rows.count; place++)
    results[rows.items[place]] = value;
}

Status constant_form(Evaluation *evaluation, const Term *term, Rows rows, Value *results) {
  (void)evaluation;
  fill(results, rows, term->constant);
  return OK;
}

Status column_form(Evaluation *evaluation, const Term *term, Rows rows, Value *results) {
  const Cell *cells = batch_cells(evaluation->batch, term->detail);
  if (!cells)
    return ERR_MEMORY;
  cells += evaluation->first;
  const Spelling *spelling = term->spelling;
  for (uint32_t place = 0; place < rows.count; place++) {
    uint32_t row = rows.items[place];
    results[row] = (Value){.cell = cells[row], .missing = cell_is_missing(spelling, cells[row])};
  }
  return OK;
}

/* Takes one operand's values into the results, and gives the rows that are still undecided. Those
 * stay missing once any operand has been. */
static Rows join_operand(Slot *operand, Rows rows, bool deciding, Value *results) {
  uint32_t count = 0;
  for (uint32_t place = 0; place < rows.count; place++) {
    uint16_t row = rows.items[place];
    const Value *value = &operand->values[row];
    /* These have no branches, as the truths follow no pattern. */
    bool is_open = value->missing | (value->truth != deciding);
    bool missing = is_open & (results[row].missing | value->missing);
    results[row].missing = missing;
    results[row].truth = missing ? false : value->truth;
    operand->rows[count] = row;
    count += is_open;
  }
  return (Rows){operand->rows, count};
}

Status junction_form(Evaluation *evaluation, const Term *term, Rows rows, Value *results) {
  Slot *operand = take_slot(evaluation);
  if (!operand)
    return ERR_MEMORY;
  fill(results, rows, (Value){0});
  for (uint32_t place = 0; place < term->count && rows.count > 0; place++) {
    TRY(evaluate(evaluation, term->arguments[place], rows, operand->values));
    rows = join_operand(operand, rows, term->detail, results);
  }
  return OK;
}

/* Gives the rows where a condition is true, and leaves the others in `rows`. */
static Rows split_by_truth(const Value *condition, Rows *rows, uint16_t *taken, uint16_t *left) {
  uint32_t taken_count = 0, left_count = 0;
  for (uint32_t place = 0; place < rows->count; place++) {
    uint16_t row = rows->items[place];
    taken[taken_count] = left[left_count] = row;
    taken_count += condition[row].truth;
    left_count += !condition[row].truth;
  }
  *rows = (Rows){left, left_count};
  return (Rows){taken, taken_count};
}

Status case_form(Evaluation *evaluation, const Term *term, Rows rows, Value *results) {
  Slot *taken = take_slot(evaluation), *left = take_slot(evaluation);
  if (!taken || !left)
    return ERR_MEMORY;
  for (uint32_t place = 0; place + 1 < term->count && rows.count > 0; place += 2) {
    TRY(evaluate(evaluation, term->arguments[place], rows, results));
    Rows chosen = split_by_truth(results, &rows, taken->rows, left->rows);
    TRY(evaluate(evaluation, term->arguments[place + 1], chosen, results));
  }
  return evaluate(evaluation, term->arguments[term->count - 1], rows, results);
}

/* The rows that have no value yet. Computed text that came out blank is none. */
static Rows still_missing(const Value *results, Rows rows, bool is_text, uint16_t *kept) {
  uint32_t count = 0;
  for (uint32_t place = 0; place < rows.count; place++) {
    const Value *value = &results[kept[count] = rows.items[place]];
    count += value->missing || (is_text && text_is_blank(cell_text(value->cell)));
  }
  return (Rows){kept, count};
}

Status coalesce_form(Evaluation *evaluation, const Term *term, Rows rows, Value *results) {
  Slot *next = take_slot(evaluation);
  if (!next)
    return ERR_MEMORY;
  TRY(evaluate(evaluation, term->arguments[0], rows, results));
  for (uint32_t argument = 1; argument < term->count && rows.count > 0; argument++) {
    rows = still_missing(results, rows, term->kind == KIND_TEXT, next->rows);
    TRY(evaluate(evaluation, term->arguments[argument], rows, next->values));
    for (uint32_t place = 0; place < rows.count; place++)
      if (!next->values[rows.items[place]].missing)
        results[rows.items[place]] = next->values[rows.items[place]];
  }
  return OK;
}
