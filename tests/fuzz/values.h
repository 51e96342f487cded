/* The rules for numbers and dates, as Lua functions that raise an error if one is broken. */
#ifndef LIMPA_FUZZ_VALUES_H
#define LIMPA_FUZZ_VALUES_H

struct lua_State;

/* number(text, other text) */
int check_number(struct lua_State *L);

/* date(text, a compiled format) */
int check_date(struct lua_State *L);

#endif
