#include "engine/quantities.h"
#include "operators/fill/fill_values.h"

/* A string is spelled as the column is, unless only a decimal point makes it a number. */
static Status spell_given(Node *node, const Spelling *spelling, Cell *cell) {
  Number number;
  if (spelling->kind == KIND_NUMBER && !cell_read_number(spelling, *cell, &number))
    cell->type = number_parse(cell_text(*cell), MARK_POINT, &number) ? CELL_NUMBER : cell->type;
  TRY(cell_spell_as(spelling, &node->arena, cell));
  if (spelling->kind != KIND_UNKNOWN && cell->size > 0)
    cell->type = CELL_UNTYPED;
  return OK;
}

static Status read_known(Node *node, const Option *option, Rule *rule) {
  const Option *known = option_get(option, "known");
  if (!(rule->known = ARENA_ARRAY(&node->arena, Cell, known->count)))
    return ERR_MEMORY;
  for (uint32_t group = 0; group < known->count; group++) {
    Cell *cell = &rule->known[group];
    Number number;
    *cell = option_cell(&known->items[group]);
    if (option_flag(option, "numeric") && number_parse(cell_text(*cell), MARK_POINT, &number))
      cell->type = CELL_NUMBER;
    TRY(spell_given(node, rule->spelling, cell));
  }
  return OK;
}

/* A constant that is left out is zero, which suits only numbers. */
static Status read_constant(Node *node, const Option *option, Rule *rule, Error *error) {
  const char *name = node->schema.fields[rule->column].name;
  Kind kind = rule->spelling->kind;
  rule->constant = option_cell(option_get(option, "constant"));
  if (!option_flag(option, "zero"))
    return spell_given(node, rule->spelling, &rule->constant);
  if (kind == KIND_NUMBER)
    return cell_of_integer(&node->arena, 0, &rule->constant);
  if (kind == KIND_UNKNOWN)
    return node_notice(node, "column \"%s\" has no values, so it stays empty", name);
  return FAIL(error, ERR_USAGE, "column \"%s\" holds no numbers, so give the value to fill it with",
              name);
}

static Status plan_rule(Node *node, const Option *option, Rule *rule, Error *error) {
  rule->spelling = node_spelling(node->inputs[0], rule->column);
  rule->measure = (uint32_t)option_integer(option, "statistic") - 1;
  rule->skips = option_flag(option, "skip");
  if (option_has(option, "known"))
    TRY(read_known(node, option, rule));
  TRY(read_constant(node, option, rule, error));
  bool gains_values = rule->spelling->kind == KIND_UNKNOWN && (rule->known || rule->constant.size);
  return gains_values ? node_renew_field(node, rule->column, KIND_UNKNOWN) : OK;
}

/* A model holds the statistics of all groups, so where one is wanted the groups must fit. */
static void plan_spilling(Node *node, const Fill *fill) {
  node->counter_count = 1 + COUNTERS_PER_RULE * fill->count;
  node->division.fallback = node->division.last_resort = measures_last_resort(node, fill->measures);
  if (fill->measures.count > 0 && fill->keys.count > 0 && !option_flag(&node->options, "findings"))
    node_divide_by(node, &fill->keys, node->input_count > 1 ? &fill->keys : NULL);
}

Status fill_values_plan(Node *node, Error *error) {
  Fill *fill = node->config;
  Node *input = node->inputs[0], *described = node->inputs[node->input_count - 1];
  const Option *rules = option_get(&node->options, "rules");
  Columns columns;
  if (!(fill->rules = ARENA_ZEROED(&node->arena, Rule, fill->count = rules->count)))
    return ERR_MEMORY;
  TRY(node_columns(node, input, option_get(&node->options, "columns"), &columns, error));
  TRY(node_settle(input, columns, error));
  TRY(node_group_layout(node, input, "groupKeys", &fill->keys, error));
  TRY(measures_plan(node, described, option_get(&node->options, "calls"), &fill->measures, error));
  for (uint32_t i = 0; i < rules->count; i++) {
    fill->rules[i].column = columns.items[i];
    TRY(plan_rule(node, &rules->items[i], &fill->rules[i], error));
  }
  plan_spilling(node, fill);
  return OK;
}
