/* Turns a program into typed terms. A program is a list in postfix order, each item being a column,
 * a literal, or a call that takes so many of the terms before it. */
#include <stdlib.h>

#include "expr/planner.h"
#include "table/cell_value.h"

typedef struct OwnedRegex {
  Regex *regex;
  struct OwnedRegex *next;
} OwnedRegex;

void expression_free(Expression *expression) {
  for (OwnedRegex *owned = expression->regexes; owned; owned = owned->next)
    regex_free(owned->regex);
}

Status planner_fail(Planner *planner, const char *problem) {
  return FAIL(planner->error, ERR_USAGE, "%s (in %s)", problem,
              text_excerpt(slice_of(planner->expression->text)).text);
}

static Term *new_term(Planner *planner, Term *const *arguments, uint32_t count) {
  Term *term = ARENA_ARRAY(planner->arena, Term, 1);
  Term **copy = ARENA_ARRAY(planner->arena, Term *, count);
  if (!term || !copy)
    return NULL;
  *term = (Term){.arguments = copy, .count = count, .spelling = &plain_spelling};
  term->tolerant = planner->tolerant;
  for (uint32_t place = 0; place < count; place++)
    copy[place] = arguments[place];
  return term;
}

/* --- Functions --- */

static const Function *find_function(const char *name) {
  static const Function *const tables[] = {conversion_table, logic_table,  number_table,
                                           text_table,       search_table, pattern_table,
                                           date_table,       json_table};
  for (size_t place = 0; place < COUNT_OF(tables); place++)
    for (const Function *function = tables[place]; function->name; function++)
      if (strcmp(function->name, name) == 0)
        return function;
  return NULL;
}

/* Makes a term the call of a function on its arguments as they are. */
static Status bind(Planner *planner, Term *term, const char *name) {
  const Function *function = find_function(name);
  if (!function || term->count == 0 || term->count > MAX_ARGUMENTS)
    return planner_fail(planner, "this build of Limpa lacks one of the functions");
  term->kernel = function->kernel;
  term->takes_missing = function->takes_missing;
  term->kind = function->gives != KIND_UNKNOWN ? function->gives : term->arguments[0]->kind;
  term->arguments[0]->user = term;
  return OK;
}

Status wrap(Planner *planner, Term **term, const char *name) {
  *term = new_term(planner, term, 1);
  return *term ? bind(planner, *term, name) : ERR_MEMORY;
}

static Status convert_to_integer(Planner *planner, Term **term) {
  TRY(convert(planner, term, KIND_NUMBER));
  Number number = (*term)->constant.number;
  bool is_ready = is_constant(*term) && number.scale == 0 && number.digits <= MAX_INTEGER &&
                  number.digits >= -MAX_INTEGER;
  return is_ready ? OK : wrap(planner, term, "integer of number");
}

static Status convert_to_pattern(Planner *planner, Term *call, Term **term) {
  TRY(convert(planner, term, KIND_TEXT));
  if (!is_constant(*term) || (*term)->constant.missing)
    return OK;
  OwnedRegex *owned = ARENA_ZEROED(planner->arena, OwnedRegex, 1);
  if (!owned)
    return ERR_MEMORY;
  TRY(regex_compile(cell_text((*term)->constant.cell), planner->arena->memory, &owned->regex,
                    planner->error));
  owned->next = planner->expression->regexes;
  planner->expression->regexes = owned;
  call->prepared = owned->regex;
  return OK;
}

static Status convert_argument(Planner *planner, Term *call, Term **term, char letter) {
  switch (letter) {
  case 'I':
    return convert_to_integer(planner, term);
  case 'P':
    return convert_to_pattern(planner, call, term);
  case 'N':
    return convert(planner, term, KIND_NUMBER);
  case 'D':
    return convert(planner, term, KIND_TIMESTAMP);
  case 'B':
    return convert(planner, term, KIND_BOOLEAN);
  default:
    return convert(planner, term, KIND_TEXT);
  }
}

/* Whether a function's text is pieces of its first argument's, and no points of its own. */
static bool only_cuts(const Term *term, const char *name) {
  static const char *const cutters[] = {
      "trim",           "ltrim",      "rtrim",           "left",           "right",
      "substring",      "split_part", "substring_index", "regexp_extract", "replace",
      "regexp_replace", "translate",  "lower",           "upper"};
  const Term *last = term->arguments[term->count - 1];
  if (term->count == 3 && is_text_literal(last) && !last->constant.missing &&
      strchr(last->constant.cell.bytes, '.'))
    return false;
  for (size_t place = 0; place < COUNT_OF(cutters); place++)
    if (strcmp(cutters[place], name) == 0)
      return true;
  return false;
}

static Status plan_function(Planner *planner, Term *term, const char *name) {
  const Function *function = find_function(name);
  const char *letter = function ? function->takes : "T";
  for (uint32_t place = 0; place < term->count; place++) {
    TRY(convert_argument(planner, term, &term->arguments[place], *letter));
    letter += letter[1] != '\0';
  }
  TRY(bind(planner, term, name));
  Term *first = term->arguments[0];
  if (only_cuts(term, name))
    term->cut_from = is_column(first) ? first : first->cut_from;
  return OK;
}

/* --- Calls that depend on their arguments' kinds --- */

static Status convert_all(Planner *planner, Term *term, Kind kind) {
  for (uint32_t place = 0; place < term->count; place++)
    TRY(convert(planner, &term->arguments[place], kind));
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
      TRY(convert(planner, &term->arguments[place], KIND_BOOLEAN));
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
  TRY(convert(planner, operand, is_text ? KIND_TEXT : (*operand)->kind));
  return bind(planner, term, is_text ? "is blank" : "is absent");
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
      TRY(wrap(planner, argument, "compose"));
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
    return bind(planner, term, "compare numbers");
  return bind(planner, term, kind == KIND_TEXT && for_equality ? "equate texts" : "compare values");
}

static Status plan_extreme(Planner *planner, Term *term) {
  Kind kind;
  TRY(prepare_comparing(planner, term, false, &kind));
  TRY(bind(planner, term, "choose extreme"));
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
  return bind(planner, term, "find in list");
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

static Status plan_amount(Planner *planner, Term *term) {
  TRY(prepare_reading(planner, term->arguments[0], KIND_NUMBER));
  return plan_function(planner, term, "read amount");
}

static Status plan_declared_text(Planner *planner, Term *term) {
  term->is_declared = true;
  return plan_function(planner, term, "as string");
}

static Status plan_call(Planner *planner, Term *term, const char *name) {
  static const struct {
    const char *name;
    Status (*plan)(Planner *planner, Term *term);
  } special[] = {
      {"junction", plan_junction},     {"case", plan_case},          {"coalesce", plan_coalesce},
      {"isnull", plan_is_missing},     {"compare", plan_comparison}, {"extreme", plan_extreme},
      {"in", plan_membership},         {"+", plan_addition},         {"-", plan_subtraction},
      {"as text", plan_declared_text}, {"to_number", plan_amount}};
  for (size_t place = 0; place < COUNT_OF(special); place++)
    if (strcmp(special[place].name, name) == 0) {
      for (uint32_t argument = 0; argument < term->count; argument++)
        TRY(learn_kind(planner, term->arguments[argument]));
      return special[place].plan(planner, term);
    }
  return plan_function(planner, term, name);
}

/* --- Programs --- */

static Status plan_column(Planner *planner, Term *term, const char *name) {
  const Schema *schema = &planner->node->schema;
  uint32_t column;
  TRY(schema_resolve(schema, name, planner->arena->memory, &column, planner->error));
  term->form = column_form;
  term->detail = column;
  term->field = schema->fields[column];
  term->kind = KIND_TEXT;
  return term->field.traits->is_computed_text ? OK : learn_kind(planner, term);
}

static Status plan_literal(Planner *planner, Term *term, const Option *item) {
  static const char *const kinds[] = {"null", "string", "number", "boolean", NULL};
  int kind = option_choice(item, "literal", kinds);
  term->form = constant_form;
  term->constant = MISSING;
  if (kind == 0)
    return OK;
  term->constant = (Value){.cell = option_cell(option_get(item, "text"))};
  term->kind = KIND_TEXT;
  if (kind == 1)
    return OK;
  term->kind = kind == 2 ? KIND_NUMBER : KIND_BOOLEAN;
  Status status =
      value_read(term->kind, &plain_spelling, term->constant.cell, planner->arena, &term->constant);
  return status == ERR_DATA ? planner_fail(planner, "a number is out of range") : status;
}

static Status plan_item(Planner *planner, Term *term, const Option *item) {
  term->detail = option_integer(item, "detail");
  if (option_has(item, "call"))
    return plan_call(planner, term, option_string(item, "call"));
  if (option_has(item, "column"))
    return plan_column(planner, term, option_string(item, "column"));
  return plan_literal(planner, term, item);
}

Status compile(Planner *planner, const Option *program, Term **root) {
  Term **stack = ARENA_ZEROED(planner->arena, Term *, program->count + 1);
  if (!stack)
    return ERR_MEMORY;
  uint32_t height = 0;
  for (const Option *item = program->items; item < program->items + program->count; item++) {
    uint32_t count = option_integer(item, "count");
    height -= count;
    planner->tolerant = option_flag(item, "tolerant");
    stack[height] = new_term(planner, stack + height, count);
    if (!stack[height])
      return ERR_MEMORY;
    TRY(plan_item(planner, stack[height++], item));
  }
  planner->tolerant = false;
  *root = stack[0];
  return OK;
}
