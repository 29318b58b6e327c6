// A benchmark executable that measures nothing: its name and times come from a shared library.
// It appends "STATE" to the file $TRACE for each state that it reports.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char* name(void);
double cost(int state);

static const char* value_of(char** argv, const char* flag) {
  for (; *argv != NULL; ++argv) {
    if (strcmp(*argv, flag) == 0) return argv[1];
  }
  return NULL;
}

static void write_state(FILE* out, int n, const char* id) {
  fprintf(out,
          "{\"name\": \"N=%d\", \"id\": \"%s\", \"device\": -1, \"is_skipped\": false,"
          "\"axis_values\": [{\"name\": \"N\", \"type\": \"int64\", \"value\": \"%d\"}],"
          "\"status\": \"ok\", \"summaries\": [{\"tag\": \"nv/cpu_only/time/cpu/mean\","
          "\"data\": [{\"name\": \"value\", \"type\": \"float64\", \"value\": \"%g\"}]}]}",
          n, id, n, cost(n) * 1e-6);
}

int main(int argc, char** argv) {
  const char* result = value_of(argv, "--json");
  const char* listing = value_of(argv, "--states");
  if (result == NULL) return puts("nvbench_like 0.1.0") < 0;
  char wanted[999] = "";
  if (listing != NULL) fread(wanted, 1, sizeof wanted - 1, fopen(listing, "r"));
  FILE* out = fopen(result, "w");
  FILE* trace = fopen(getenv("TRACE"), "a");
  fprintf(out,
          "{\"meta\": {\"argv\": [\"%s\"], \"version\": {\"json\": {\"major\": 1}},"
          "\"nvbench_like\": {\"format\": 1, \"method\": \"default\"}}, \"devices\": null,"
          "\"benchmarks\": [{\"name\": \"%s\", \"axes\": null, \"states\": [",
          argv[0], name());
  for (int n = 0, written = 0; n < 3; ++n) {
    char id[99];
    snprintf(id, sizeof id, "%s%d", name(), n);
    if (listing != NULL && strstr(wanted, id) == NULL) continue;
    if (written++ != 0) fputc(',', out);
    write_state(out, n, id);
    fprintf(trace, "%d\n", n);
  }
  return fputs("]}]}", out) < 0;
}
