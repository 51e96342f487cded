/* Stopping on a signal. A handler may do little, so it asks the core to cancel its run and Lua to
 * raise an error at its next instruction. Workers block signals, so handlers run on
 * Lua's thread. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "cli/cli.h"

enum { SECONDS_TO_CLEAN_UP = 2 };

/* Handlers take no argument, so these are the program's only globals. */
static lua_State *volatile watched;
static Session *volatile session;
static volatile sig_atomic_t received;
static volatile sig_atomic_t interactive;

static void raise_interrupted(lua_State *L, lua_Debug *where) {
  (void)where;
  lua_sethook(L, NULL, 0, 0);
  lua_pushliteral(L, "interrupted");
  lua_error(L);
}

static void stop(int number) {
  received = number;
  if (number != SIGINT || !interactive)
    alarm(SECONDS_TO_CLEAN_UP); /* ends a program that is stuck in a read, or catches the error */
  if (!watched)
    return;
  atomic_store(&session->interrupted, true);
  lua_sethook(watched, raise_interrupted, LUA_MASKCOUNT, 1);
}

/* `print` reports no errors, so a script would go on printing to nobody. */
static void stop_if_output_is_closed(int number) {
  int saved = errno;
  struct pollfd output = {.fd = STDOUT_FILENO};
  if (!received && poll(&output, 1, 0) == 1)
    stop(number);
  errno = saved;
}

static void die(int number) {
  signal(number, SIG_DFL);
  raise(number);
}

static void give_up(int number) {
  die(received ? received : number);
}

/* A signal that the parent ignores, as nohup does, stays ignored. Reads are not restarted. */
static void handle(int number, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler}, before;
  if (sigaction(number, NULL, &before) == 0 && (before.sa_handler != SIG_IGN || number == SIGPIPE))
    sigaction(number, &action, NULL);
}

void signals_watch(lua_State *L) {
  session = binding_session(L);
  watched = L;
  handle(SIGINT, stop);
  handle(SIGTERM, stop);
  handle(SIGHUP, stop);
  handle(SIGALRM, give_up);
  handle(SIGPIPE, stop_if_output_is_closed);
  signal(SIGXFSZ, SIG_IGN); /* a file that outgrows its limit is then a failed write */
}

bool signals_stopped(void) {
  return received != 0;
}

void signals_release(void) {
  lua_State *L = watched;
  watched = NULL;
  if (L)
    lua_sethook(L, NULL, 0, 0);
}

void signals_pass_on(void) {
  if (received)
    die(received);
}

/* stopped(): whether a signal has asked the program to stop. */
int terminal_stopped(lua_State *L) {
  lua_pushboolean(L, signals_stopped());
  return 1;
}

/* resume(): forgets a Ctrl-C, and lets later ones be survived too. False after any other signal. */
int terminal_resume(lua_State *L) {
  interactive = true;
  if (received == SIGINT) {
    received = 0;
    lua_sethook(watched, NULL, 0, 0);
    atomic_store(&session->interrupted, false);
  }
  lua_pushboolean(L, !received);
  return 1;
}
