/* The Lua layer, built in so that Limpa is one file. The build makes the table out of lua/limpa. */
#ifndef LIMPA_BINDING_EMBEDDED_H
#define LIMPA_BINDING_EMBEDDED_H

#include <stddef.h>

typedef struct EmbeddedModule {
  const char *name;       /* as given to `require`: "limpa", "limpa.operators.sort" */
  const char *chunk_name; /* "@limpa/init.lua" */
  const char *chunk;      /* source or bytecode; it takes its `require` as an argument */
  size_t size;
} EmbeddedModule;

/* Ends with an entry whose name is NULL. */
extern const EmbeddedModule embedded_modules[];

#endif
