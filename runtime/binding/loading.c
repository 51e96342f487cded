#include "binding/loading.h"

#include "operators/stored.h"

static void loading_free(Loading *loading) {
  arena_free(&loading->text);
  arena_free(&loading->scratch);
  buffer_free(&loading->room);
}

static int collect_loading(lua_State *L) {
  loading_free(lua_touserdata(L, 1));
  return 0;
}

Status loading_push(lua_State *L, int details, const char *source, Loading **pushed) {
  Session *session = binding_session(L);
  Node **slot = push_dataset(L, details);
  Loading *loading = *pushed = push_object(L, sizeof *loading, "limpa.loading", collect_loading);
  loading->text = loading->scratch = arena_make(&session->host.memory);
  loading->room = buffer_make(&session->host.memory);
  loading->node = *slot = node_create(session, &stored_operator, NULL, 0);
  if (!loading->node)
    return ERR_MEMORY;
  loading->node->label = source;
  return sources_add(&session->sources, slice_of(source), "row", &loading->source);
}

static void begin_page(Loading *loading) {
  size_t cells = (size_t)loading->capacity * loading->node->schema.count;
  for (size_t i = 0; i < cells; i++)
    loading->cells[i] = NULL_CELL;
  arena_rewind(&loading->text, (ArenaMark){0});
  loading->rows += loading->count;
  loading->count = 0;
  loading->bytes = 0;
}

Status loading_begin(Loading *loading, uint64_t expected) {
  uint32_t width = loading->node->schema.count;
  size_t fitting = loading->node->host->batch_bytes / (sizeof(Cell) * max_size(width, 1));
  loading->capacity = (uint32_t)max_size(min_size(expected, fitting), 1);
  loading->cells = ARENA_ARRAY(&loading->scratch, Cell, (size_t)loading->capacity * width);
  if (!loading->cells)
    return ERR_MEMORY;
  begin_page(loading);
  return OK;
}

static Status store_page(Loading *loading) {
  uint32_t width = loading->node->schema.count;
  if (loading->count == 0 || width == 0)
    return OK;
  Batch batch = {.scratch = &loading->text};
  Origin first = loading->source + loading->rows + 1;
  const Origin *origins = consecutive_origins(batch.scratch, first, loading->count);
  TRY(origins ? batch_of_cells(&batch, loading->count, width, loading->cells, loading->capacity,
                               origins)
              : ERR_MEMORY);
  Slice packed;
  TRY(rows_pack(&batch, &loading->room, batch.scratch, &packed));
  return store_append(stored_rows(loading->node), packed, loading->count, &loading->error);
}

Status loading_end_row(Loading *loading) {
  for (uint32_t column = 0; column < loading->node->schema.count; column++)
    loading->bytes += loading_cell(loading, column)->size;
  if (++loading->count < loading->capacity && loading->bytes < loading->node->host->batch_bytes)
    return OK;
  TRY(store_page(loading));
  begin_page(loading);
  return OK;
}

Status loading_locate(Loading *loading, uint32_t column, Status status) {
  if (status == OK || status == ERR_MEMORY)
    return status;
  Error cause = loading->error;
  loading->error.message[0] = '\0';
  Origin origin = loading->source + loading->rows + loading->count + 1;
  sources_describe(&loading->node->session->sources, origin, &loading->error);
  if (column != NO_COLUMN)
    error_append(&loading->error, ", column \"%s\"", loading->node->schema.fields[column].name);
  error_append(&loading->error, ": %s", cause.message);
  return status;
}

int loading_return(lua_State *L, Status status) {
  Loading *loading = lua_touserdata(L, -1);
  status = status == OK ? store_page(loading) : status;
  loading_free(loading);
  if (status != OK)
    return push_failure(L, status, loading->node ? loading->node->label : NULL, &loading->error);
  lua_pop(L, 1);
  return 1;
}
