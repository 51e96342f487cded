/* Plans whole expressions: conditions, and values that become columns. A column that chooses among
 * other columns' cells keeps their text, and is spelled as the first of them is. */
#include "engine/blend.h"
#include "expr/planner.h"

Status expression_settle(Node *node, const Option *programs, uint32_t count, Error *error) {
  Node *input = node->inputs[0];
  bool *is_named = ARENA_ZEROED(&node->arena, bool, input->schema.count);
  Columns named = {ARENA_ARRAY(&node->arena, uint32_t, input->schema.count), 0};
  if (!is_named || !named.items)
    return ERR_MEMORY;
  for (const Option *program = programs; program < programs + count; program++)
    for (uint32_t place = 0; place < program->count; place++) {
      const char *name = option_string(&program->items[place], "column");
      uint32_t column = name ? schema_find(&input->schema, name) : NO_COLUMN;
      if (column != NO_COLUMN && !is_named[column] &&
          !input->schema.fields[column].traits->is_computed_text)
        is_named[named.items[named.count++] = column] = true;
    }
  return node_settle(input, named, error);
}

static Planner start_planning(Expression *expression, Node *node, const Option *program,
                              Error *error) {
  expression->text = option_get(program, "text")->text.bytes;
  expression->lenient = option_flag(program, "lenient");
  return (Planner){node, &node->arena, expression, error, false};
}

Status expression_plan_condition(Expression *expression, Node *node, const Option *program,
                                 Error *error) {
  Planner planner = start_planning(expression, node, program, error);
  TRY(compile_program(&planner, program, &expression->root));
  return term_convert(&planner, &expression->root, KIND_BOOLEAN);
}

/* --- Choices among cells --- */

static bool same_format(DateFormat a, DateFormat b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.code, b.code, a.size) == 0);
}

/* Whether cells spelled as `other` mean the same under `spelling`, which learns what
 * they settle. */
static bool adopt_spelling(Spelling *spelling, const Spelling *other) {
  if (spelling->kind == KIND_NUMBER) {
    if (spelling->mark == MARK_UNKNOWN) {
      spelling->mark = other->mark;
      spelling->mark_is_inferred = true;
    }
    return other->mark == spelling->mark && !is_in_doubt(&other->mark_doubt);
  }
  if (!kind_is_moment(spelling->kind))
    return true;
  if (spelling->order == ORDER_UNKNOWN) {
    spelling->order = other->order;
    spelling->order_is_inferred = true;
  }
  return other->order == spelling->order && !is_in_doubt(&other->order_doubt) &&
         same_format(other->format, spelling->format);
}

static Status spell(Planner *planner, Term **term, const char *how, const Spelling *spelling) {
  TRY(term_wrap(planner, term, how));
  (*term)->prepared = spelling;
  return OK;
}

static Status spell_column(Planner *planner, Term **term, const Term *lead, Spelling *spelling) {
  const Spelling *own = (*term)->spelling;
  if (own != lead->spelling && own->kind != KIND_UNKNOWN && !adopt_spelling(spelling, own)) {
    TRY(prepare_reading(planner, *term, spelling->kind));
    return spell(planner, term, "respell", spelling);
  }
  bool same_markers = own->markers == spelling->markers &&
                      (own->kind == KIND_TEXT) == (spelling->kind == KIND_TEXT);
  return same_markers ? OK : term_wrap(planner, term, "blank missing");
}

/* Makes each of a choice's branches give cells for a column that is spelled so. */
static Status spell_branches(Planner *planner, Term **term, const Term *lead, Spelling *spelling) {
  Term *choice = *term;
  if (is_column(*term))
    return spell_column(planner, term, lead, spelling);
  if (is_text_literal(*term))
    return spell(planner, term, "respell", spelling);
  if (!choice->is_open) {
    bool has_spellings = spelling->kind == KIND_NUMBER || kind_is_moment(spelling->kind);
    if (has_spellings && (*term)->kind != KIND_UNKNOWN)
      return spell(planner, term, "spell", spelling);
    return term_convert(planner, term, KIND_TEXT);
  }
  choice->is_open = false;
  choice->kind = KIND_TEXT;
  for (uint32_t place = 0; place < choice->count; place++)
    if (is_branch(choice, place))
      TRY(spell_branches(planner, &choice->arguments[place], lead, spelling));
  return OK;
}

static Status plan_choice_of_cells(Planner *planner, const Term *lead, Traits *traits) {
  Term **root = &planner->expression->root;
  Kind kind = (*root)->kind;
  Spelling *spelling = ARENA_ARRAY(planner->arena, Spelling, 1);
  if (!spelling)
    return ERR_MEMORY;
  *spelling = *lead->spelling;
  spelling->kind = kind;
  TRY(spell_branches(planner, root, lead, spelling));
  /* A mixture is what most of its values are, so it is left to be surveyed. */
  traits->settled = kind != KIND_UNKNOWN && lead->field.traits->settled &&
                    (kind == KIND_TEXT) == (lead->kind == KIND_TEXT);
  traits->spelling = traits->settled ? *spelling : spelling_as_declared(spelling);
  traits->by_value = traits->settled && lead->field.traits->by_value;
  return OK;
}

/* --- Columns --- */

Status expression_plan_column(Expression *expression, Node *node, const Option *program,
                              const char *name, uint32_t *column, Error *error) {
  Planner planner = start_planning(expression, node, program, error);
  TRY(compile_program(&planner, program, &expression->root));
  const Term *root = expression->root, *lead = first_column(root);
  bool is_surveyed = lead || (root->kind == KIND_TEXT && !root->is_declared);
  TRY(node_place_field(node, name, is_surveyed ? KIND_UNKNOWN : root->kind, column, error));
  Field *field = &node->schema.fields[*column];
  if (is_column(root)) {
    field->traits = root->field.traits;
    return OK;
  }
  if (lead)
    return plan_choice_of_cells(&planner, lead, field->traits);
  field->traits->is_computed_text = is_surveyed;
  if (root->cut_from) {
    const Spelling *source = &root->cut_from->field.traits->spelling;
    field->traits->spelling.file_uses_commas = uses_commas(source);
    field->traits->spelling.file_may_use_commas = source->file_may_use_commas;
    field->traits->spelling.format = source->format;
    field->traits->spelling.order = source->order;
  }
  if (root->is_open && root->kind != KIND_UNKNOWN)
    TRY(term_convert(&planner, &expression->root, root->kind));
  return term_convert(&planner, &expression->root, KIND_TEXT);
}
