/* Adds up a column of a file's distinct rows, which it takes from Limpa as Arrow arrays.
 *
 *   total FILE COLUMN
 */
#include <cstdlib>
#include <iostream>
#include <limpa.h>
#include <lua.hpp>
#include <string>

namespace {

const char *const script = R"(
  local dr, path, column = ...
  return dr.read(path)
    :removeDuplicates()
    :fillClean{rules = {{column = column, action = "toNumber"}}}
    :selectFields{fieldNames = column}
)";

template <typename Value> double sum(const ArrowArray &column) {
  const auto *present = static_cast<const uint8_t *>(column.buffers[0]);
  const auto *values = static_cast<const Value *>(column.buffers[1]);
  double total = 0;
  for (int64_t i = column.offset; i < column.offset + column.length; i++)
    if (!present || (present[i / 8] >> (i % 8) & 1))
      total += static_cast<double>(values[i]);
  return total;
}

// Gives false if the column is not of numbers.
bool add_up(ArrowArrayStream &stream, double &total) {
  ArrowSchema schema;
  if (stream.get_schema(&stream, &schema) != 0)
    return false;
  const std::string format = schema.n_children == 1 ? schema.children[0]->format : "";
  schema.release(&schema);
  if (format != "l" && format != "g")
    return false;
  for (ArrowArray batch; stream.get_next(&stream, &batch) == 0 && batch.release;) {
    total += format == "l" ? sum<int64_t>(*batch.children[0]) : sum<double>(*batch.children[0]);
    batch.release(&batch);
  }
  return true;
}

// Takes a path and a column's name, and gives the total.
int compute(lua_State *L) {
  luaL_loadstring(L, script);
  luaopen_limpa(L);
  lua_pushvalue(L, 1);
  lua_pushvalue(L, 2);
  lua_call(L, 3, 1);
  ArrowArrayStream stream;
  limpa_to_arrow(L, -1, &stream);
  double total = 0;
  const bool added = add_up(stream, total);
  stream.release(&stream);
  lua_pushnumber(L, total);
  return added ? 1 : luaL_error(L, "the column has no numbers that a double holds");
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 3) {
    std::cerr << "usage: total FILE COLUMN\n";
    return EXIT_FAILURE;
  }
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_pushcfunction(L, compute);
  lua_pushstring(L, argv[1]);
  lua_pushstring(L, argv[2]);
  const bool failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
  (failed ? std::cerr : std::cout) << lua_tostring(L, -1) << '\n';
  lua_close(L);
  return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
