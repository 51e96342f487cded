/* Limpa, a data-cleansing runtime for Lua. This is all that a host program includes. */
#ifndef LIMPA_H
#define LIMPA_H

#define LIMPA_VERSION "0.1.0"

#define LIMPA_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

struct lua_State;

/* Pushes the `dr` table, as `require "limpa"` does. */
LIMPA_API int luaopen_limpa(struct lua_State *L);

#ifdef __cplusplus
}
#endif

#endif
