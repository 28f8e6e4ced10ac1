// The bin/tunedb of the archive and the wheel. It starts the real program with the C library that they carry,
// so the machine's own may be older. It is linked statically, and leaves the environment as it is for the
// benchmarks.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char** given) {
  char prefix[PATH_MAX];
  char* loader = NULL;
  char* program = NULL;
  if (realpath("/proc/self/exe", prefix) == NULL) {
    perror("error: tunedb needs /proc to find its files");
    return 1;
  }
  *strrchr(prefix, '/') = '\0';
  if (asprintf(&loader, "%s/../lib/tunedb/" TUNEDB_LOADER, prefix) < 0) return 1;
  if (asprintf(&program, "%s/../libexec/tunedb", prefix) < 0) return 1;

  char* words[count + 4];
  words[0] = loader;
  words[1] = "--argv0";
  words[2] = given[0];
  words[3] = program;
  for (int i = 1; i <= count; ++i) words[i + 3] = given[i];
  execv(loader, words);
  fprintf(stderr, "error: cannot start %s: %m; install tunedb again\n", loader);
  return 1;
}
