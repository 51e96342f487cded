/* Reading a file of settings, such as fillClean's rules, through the host's file system. */
#include "base/input.h"
#include "binding/binding.h"

enum { MAX_MEGABYTES = 16 };

static Status read_all(Host *host, const char *path, Buffer *text, Error *error) {
  enum { STEP = 64 << 10 };
  Input *input;
  TRY(input_open(host, path, &input, error));
  Status status = OK;
  for (size_t asked = 0; status == OK && text->size == asked; asked += STEP) {
    status = asked > MAX_MEGABYTES << 20
                 ? FAIL(error, ERR_USAGE, "%s is over %d MB, too large for settings",
                        text_excerpt(slice_of(path)).text, MAX_MEGABYTES)
                 : input_read_onto(input, asked, STEP, text, error);
  }
  input_release(input);
  return status;
}

static int push_buffer(lua_State *L) {
  push_slice(L, buffer_slice(lua_touserdata(L, 1)));
  return 1;
}

/* read_small_file(path): its bytes. */
static int read_small_file(lua_State *L) {
  Slice path = check_slice(L, 1);
  Host *host = &binding_session(L)->host;
  Buffer text = buffer_make(&host->memory);
  Error error;
  lua_pushcfunction(L, push_buffer);
  lua_pushlightuserdata(L, &text);
  Status status = read_all(host, path.bytes, &text, &error);
  bool raised = status == OK && lua_pcall(L, 1, 1, 0) != 0;
  buffer_free(&text);
  if (raised)
    return lua_error(L);
  return status == OK ? 1 : push_failure(L, status, NULL, &error);
}

const luaL_Reg small_file_functions[] = {{"read_small_file", read_small_file}, {NULL, NULL}};
