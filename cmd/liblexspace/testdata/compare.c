/* The C side of ../compare/main.go, which describes the arguments and the output. */
#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "lexspace.h"

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  if (argc < 8) return 2;
  const char *word = argv[4], *gap = argv[5], *query = argv[6], *words = argv[7];
  char **requests = argv + 8;
  lexspace_error e;
  lexspace_handle h;
  if (lexspace_open(argv[1], argv[2], NULL, atoi(argv[3]), &h, &e)) return fprintf(stderr, "%s\n", e.message), 1;
  size_t count = 0, room = 1 << 26;
  for (const char *c = words; *c; c++) count += *c == '\n';
  char text[1 << 14];
  float scores[10];
  uint64_t documents[10];
  lexspace_floats floats = {malloc(room * sizeof(float)), room, 0};
  lexspace_text json = {malloc(room), room, 0};
  lexspace_ranking ranking = {scores, 10, 0, {text, sizeof text, 0}};
  lexspace_hits hits = {documents, scores, 10, 0};
  int call;
  for (double length; scanf("%d %lf", &call, &length) == 2; fflush(stdout)) {
    double start = now();
    long calls = 0;
    for (; now() - start < length; calls++) {
      lexspace_status status = LEXSPACE_OK;
      switch (call) {
        case 0: status = lexspace_vector(h, word, &floats, &e); break;
        case 1: status = lexspace_vectors(h, words, count, &floats, NULL, &e); break;
        case 2: status = lexspace_cosine(h, word, word, scores, &e); break;
        case 3: status = lexspace_similar(h, word, &ranking, &e); break;
        case 4: status = lexspace_expect(h, "ngram", gap, &ranking, &e); break;
        case 5: status = lexspace_expect_vector(h, "ngram", gap, &floats, &e); break;
        case 6: status = lexspace_search(h, query, &hits, &e); break;
        default: status = lexspace_call(h, requests[2 * (call - 7)], requests[2 * (call - 7) + 1], &json, &e);
      }
      if (status) return fprintf(stderr, "%s\n", e.message), 1;
    }
    printf("%f\n", (now() - start) / calls * 1e6);
  }
  return lexspace_close(h, &e);
}
