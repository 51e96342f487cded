/* Plans the calls whose meaning depends on their arguments' kinds: choices, comparisons, +
 * and -. */
#include <stdlib.h>

#include "expr/planner.h"

static Status convert_all(Planner *planner, Term *term, Kind kind) {
  for (uint32_t place = 0; place < term->count; place++)
    TRY(term_convert(planner, &term->arguments[place], kind));
  return OK;
}

static Status plan_junction(Planner *planner, Term *term) {
  term->form = junction_form;
  term->kind = KIND_BOOLEAN;
  return convert_all(planner, term, KIND_BOOLEAN);
}

static Status plan_choice(Planner *planner, Term *term, Form form) {
  term->form = form;
  term->is_open = true;
  for (uint32_t place = 0; place < term->count; place++)
    if (!is_branch(term, place))
      TRY(term_convert(planner, &term->arguments[place], KIND_BOOLEAN));
  term->kind = common_kind(planner, term);
  return OK;
}

static Status plan_case(Planner *planner, Term *term) {
  return plan_choice(planner, term, case_form);
}

static Status plan_coalesce(Planner *planner, Term *term) {
  return plan_choice(planner, term, coalesce_form);
}

static Status plan_is_missing(Planner *planner, Term *term) {
  Term **operand = &term->arguments[0];
  bool is_text = (*operand)->kind == KIND_TEXT || first_column(*operand);
  TRY(term_convert(planner, operand, is_text ? KIND_TEXT : (*operand)->kind));
  return term_bind(planner, term, is_text ? "is blank" : "is absent");
}

/* Equal texts may differ in Unicode composition, unless they are compared with plain ASCII. */
static Status compose_all(Planner *planner, Term *term) {
  uint32_t unsure = 0;
  for (uint32_t place = 0; place < term->count; place++) {
    const Term *argument = term->arguments[place];
    unsure += !is_constant(argument) ||
              (!argument->constant.missing && !text_is_ascii(cell_text(argument->constant.cell)));
  }
  for (uint32_t place = 0; unsure > 1 && place < term->count; place++) {
    Term **argument = &term->arguments[place];
    Slice text = cell_text((*argument)->constant.cell);
    if (!is_constant(*argument)) {
      TRY(term_wrap(planner, argument, "compose"));
    } else if (!(*argument)->constant.missing) {
      TRY(text_compose(text, planner->arena, &text));
      give_text(&(*argument)->constant, text);
    }
  }
  return OK;
}

static Status prepare_comparing(Planner *planner, Term *term, bool for_equality, Kind *kind) {
  *kind = compared_kind(planner, term, for_equality);
  term->compare = comparison_for(*kind);
  TRY(convert_all(planner, term, *kind));
  return for_equality && *kind == KIND_TEXT ? compose_all(planner, term) : OK;
}

/* The detail has a bit for each of less, equal and greater that makes the comparison true. */
static Status plan_comparison(Planner *planner, Term *term) {
  bool for_equality = (term->detail & 1) == term->detail >> 2;
  Kind kind;
  TRY(prepare_comparing(planner, term, for_equality, &kind));
  if (kind == KIND_NUMBER)
    return term_bind(planner, term, "compare numbers");
  return term_bind(planner, term,
                   kind == KIND_TEXT && for_equality ? "equate texts" : "compare values");
}

static Status plan_extreme(Planner *planner, Term *term) {
  Kind kind;
  TRY(prepare_comparing(planner, term, false, &kind));
  TRY(term_bind(planner, term, "choose extreme"));
  term->kind = kind;
  return OK;
}

/* The arguments after the first are literals. They become a sorted list, of the detail's length. */
static Status plan_membership(Planner *planner, Term *term) {
  Kind kind;
  TRY(prepare_comparing(planner, term, true, &kind));
  Value *list = ARENA_ARRAY(planner->arena, Value, term->count);
  if (!list)
    return ERR_MEMORY;
  for (uint32_t place = 1; place < term->count; place++) {
    const Term *item = term->arguments[place];
    if (!is_constant(item))
      return planner_fail(planner, "the values after \"in\" must be of the kind of what is sought");
    if (!item->constant.missing)
      list[term->detail++] = item->constant;
  }
  qsort(list, term->detail, sizeof *list, term->compare);
  term->constant.missing = term->detail < term->count - 1;
  term->prepared = list;
  term->count = 1;
  return term_bind(planner, term, "find in list");
}

static Status plan_addition(Planner *planner, Term *term) {
  Term *left = term->arguments[0], *right = term->arguments[1];
  if (kind_is_moment(right->kind)) {
    term->arguments[0] = right;
    term->arguments[1] = left;
  }
  return plan_function(planner, term,
                       kind_is_moment(term->arguments[0]->kind) ? "add days" : "add");
}

static Status plan_subtraction(Planner *planner, Term *term) {
  Kind left = term->arguments[0]->kind, right = term->arguments[1]->kind;
  if (kind_is_moment(right) || (kind_is_moment(left) && right == KIND_TEXT))
    return plan_function(planner, term, "days between");
  return plan_function(planner, term, kind_is_moment(left) ? "subtract days" : "subtract");
}

/* The second argument is -1. A condition counts as 0 or 1, and both would turn out true. */
static Status plan_complement(Planner *planner, Term *term) {
  if (term->arguments[0]->kind == KIND_BOOLEAN)
    return planner_fail(planner, "~ flips the bits of a number; for a condition, write \"not\"");
  return plan_function(planner, term, "^");
}

static Status plan_amount(Planner *planner, Term *term) {
  TRY(prepare_reading(planner, term->arguments[0], KIND_NUMBER));
  return plan_function(planner, term, "read amount");
}

static Status plan_declared_text(Planner *planner, Term *term) {
  term->is_declared = true;
  return plan_function(planner, term, "as string");
}

Status plan_call(Planner *planner, Term *term, const char *name) {
  static const struct {
    const char *name;
    Status (*plan)(Planner *planner, Term *term);
  } special[] = {
      {"junction", plan_junction},     {"case", plan_case},          {"coalesce", plan_coalesce},
      {"isnull", plan_is_missing},     {"compare", plan_comparison}, {"extreme", plan_extreme},
      {"in", plan_membership},         {"+", plan_addition},         {"-", plan_subtraction},
      {"as text", plan_declared_text}, {"to_number", plan_amount},   {"~", plan_complement}};
  for (size_t place = 0; place < COUNT_OF(special); place++)
    if (strcmp(special[place].name, name) == 0) {
      for (uint32_t argument = 0; argument < term->count; argument++)
        TRY(learn_kind(planner, term->arguments[argument]));
      return special[place].plan(planner, term);
    }
  return plan_function(planner, term, name);
}
