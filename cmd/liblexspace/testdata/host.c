/* Uses the library as a C program would. Usage: host village.txt, in an empty folder. */
#define _POSIX_C_SOURCE 200809L

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lexspace.h"

static _Thread_local lexspace_error e;

#define CHECK(condition)                                                         \
  do {                                                                           \
    if (!(condition)) {                                                          \
      fprintf(stderr, "line %d: %s\nlast error: %s\n", __LINE__, #condition, e.message); \
      _exit(1);                                                                  \
    }                                                                            \
  } while (0)
#define GIVES(status, call) CHECK((call) == LEXSPACE_##status)
#define OK(call) GIVES(OK, call)

static int count_calls(const lexspace_progress *p, void *calls) {
  CHECK(p->stage && p->unit);
  ++*(int *)calls;
  return 0;
}

static int stop(const lexspace_progress *p, void *context) { return p || context; }

static void build(const char *path) {
  static char corpus[1 << 20];
  FILE *file = fopen(path, "rb");
  CHECK(file);
  size_t size = fread(corpus, 1, sizeof corpus, file);
  fclose(file);
  int calls = 0;
  OK(lexspace_build("index", "{\"output\":\"v.index\"}", corpus, size, count_calls, &calls, &e));
  CHECK(calls > 0);
  OK(lexspace_build("space", "{\"output\":\"v.space\",\"index\":\"v.index\"}", NULL, 0, NULL, NULL, &e));
  const char *examples = "food\tThe baker bakes a [roll] in the oven.\nsound\tThe fiddler plays a drum [roll].\n";
  OK(lexspace_build("senses", "{\"output\":\"v.senses\",\"index\":\"v.index\",\"space\":\"v.space\"}", examples,
                    strlen(examples), NULL, NULL, &e));

  const char *other = "{\"output\":\"other.space\"}";
  GIVES(CANCELLED, lexspace_build("space", other, corpus, size, stop, NULL, &e));
  GIVES(NULL, lexspace_build("space", other, NULL, size, NULL, NULL, &e));
  GIVES(NULL, lexspace_build("space", NULL, corpus, size, NULL, NULL, &e));
  GIVES(BAD_REQUEST, lexspace_build("space", other, NULL, 0, NULL, NULL, &e));
  GIVES(BAD_REQUEST, lexspace_build("spice", other, corpus, size, NULL, NULL, &e));
  GIVES(BAD_REQUEST, lexspace_build("space", "{", corpus, size, NULL, NULL, &e));
  GIVES(BAD_REQUEST, lexspace_build("space", "{\"output\":\"other.space\",\"append\":true}", corpus, size, NULL, NULL, &e));
  CHECK(access("other.space", F_OK) != 0);
  GIVES(BAD_REQUEST, lexspace_build("space", "{\"output\":\"v.senses\"}", corpus, size, NULL, NULL, &e));
  CHECK(strstr(e.message, "another kind"));
}

static lexspace_status make(const char *kind, const char *request, const char *data) {
  return lexspace_build(kind, request, data, data ? strlen(data) : 0, NULL, NULL, &e);
}

static void write_file(const char *path, const char *text) {
  FILE *file = fopen(path, "wb");
  CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void exchange(void) {
  const char *vectors = "tea 1 0.5\ncoffee 2 -1\n";
  OK(make("import", "{\"output\":\"i.space\"}", vectors));
  OK(make("export", "{\"output\":\"i.txt\",\"space\":\"i.space\",\"vectors\":\"glove\"}", NULL));
  char text[4096] = {0};
  FILE *file = fopen("i.txt", "rb");
  CHECK(file && fread(text, 1, sizeof text - 1, file) && fclose(file) == 0 && strcmp(text, vectors) == 0);
  GIVES(BAD_REQUEST, make("export", "{\"output\":\"i.space\",\"space\":\"i.space\",\"vectors\":\"glove\"}", NULL));
  GIVES(BAD_REQUEST, make("export", "{\"output\":\"i.txt\",\"space\":\"i.space\"}", NULL));
  GIVES(BAD_REQUEST, make("merge", "{\"output\":\"m.index\"}", "text"));
  GIVES(BAD_REQUEST, make("merge", "{\"output\":\"m.index\",\"inputs\":[]}", NULL));

  write_file("more.txt", "the zebra runs\nthe zebra runs\nthe zebra runs\nthe zebra runs\nthe zebra runs\n");
  write_file("stop.txt", "the\n");
  OK(make("index", "{\"output\":\"z.index\",\"inputs\":[\"more.txt\"]}", NULL));
  OK(make("merge", "{\"output\":\"m.index\",\"inputs\":[\"v.index\",\"z.index\"]}", NULL));
  OK(make("space", "{\"output\":\"m.space\",\"index\":\"m.index\",\"stop_words\":\"stop.txt\"}", NULL));
  lexspace_handle h;
  float cosine;
  OK(lexspace_open(NULL, "m.space", NULL, 0, &h, &e));
  OK(lexspace_cosine(h, "zebra", "dog", &cosine, &e));
  GIVES(UNKNOWN_WORD, lexspace_cosine(h, "the", "dog", &cosine, &e));
  OK(lexspace_close(h, &e));
}

/* Gives one text a hundred times, or fails at the fiftieth if the count began below 0. */
static int read_texts(lexspace_texts *next, void *calls) {
  static const size_t sizes[] = {16, 0};
  int call = ++*(int *)calls;
  *next = (lexspace_texts){"the cat\nsat\0down", sizes, call <= 100 ? 2 : 0};
  return call == -50;
}

static void texts(void) {
  int calls = -100;
  GIVES(CANCELLED, lexspace_build_texts("space", "{\"output\":\"t.space\"}", read_texts, NULL, &calls, &e));
  CHECK(calls == -50 && access("t.space", F_OK) != 0);
  GIVES(NULL, lexspace_build_texts("space", "{\"output\":\"t.space\"}", NULL, NULL, NULL, &e));
  calls = 0;
  OK(lexspace_build_texts("index", "{\"output\":\"t.index\"}", read_texts, NULL, &calls, &e));
  lexspace_handle h;
  char text[4096];
  lexspace_text out = {text, sizeof text, 0};
  OK(lexspace_open("t.index", NULL, NULL, 0, &h, &e));
  OK(lexspace_call(h, "info", "{}", &out, &e));
  CHECK(strstr(text, "\"documents\":200,"));
  OK(lexspace_ids(h, (uint64_t[]){200, 1}, 2, &out, &e));
  CHECK(strcmp(text, "\n\n") == 0);
  GIVES(BAD_REQUEST, lexspace_ids(h, (uint64_t[]){201}, 1, &out, &e));
  OK(lexspace_close(h, &e));
  OK(lexspace_split(0, "Tea, please", 0, &out, &e));
  CHECK(strcmp(text, "tea\nplease\n") == 0);

  float rows[600], scores[1];
  int32_t known[2];
  lexspace_floats vectors = {rows, 600, 0};
  lexspace_texts two = {"The tea!", (size_t[]){8, 0}, 2}, no_sizes = {"tea", NULL, 1};
  OK(lexspace_open(NULL, "v.space", NULL, 0, &h, &e));
  OK(lexspace_embed(h, &two, &vectors, known, &e));
  CHECK(known[0] == 2 && known[1] == 0 && rows[0] != 0 && rows[vectors.size / 2] == 0);
  GIVES(NULL, lexspace_embed(h, &no_sizes, &vectors, NULL, &e));
  int64_t text_at[2], match_at[2];
  float cosines[2];
  lexspace_pairs pairs = {1, -1, 0, text_at, match_at, cosines, 0};
  lexspace_texts among = {"a dogtea", (size_t[]){5, 3}, 2};
  OK(lexspace_nearest_texts(h, &two, &among, &pairs, NULL, NULL, &e));
  CHECK(pairs.count == 1 && text_at[0] == 0 && match_at[0] == 1);
  GIVES(CANCELLED, lexspace_nearest_texts(h, &two, NULL, &pairs, stop, NULL, &e));
  lexspace_ranking r = {scores, 1, 0, out};
  lexspace_term terms[] = {{"tea", NULL, 0, 1}, {NULL, rows, vectors.size / 2, 0.01f}};
  OK(lexspace_similar_sum(h, terms, 2, NULL, &r, &e));
  CHECK(strcmp(text, "coffee\n") == 0);
  OK(lexspace_similar_sum(h, terms, 2, "{\"deny\":[\"coffee\"]}", &r, &e));
  CHECK(r.count == 1 && strcmp(text, "coffee\n") != 0);
  GIVES(BAD_REQUEST, lexspace_similar_sum(h, terms, 2, "{\"deny\":1}", &r, &e));
  OK(lexspace_close(h, &e));
}

static void *ask(void *handle) {
  lexspace_handle h = *(lexspace_handle *)handle;
  char text[4096];
  float scores[3], cosine, tea[300], both[600];
  lexspace_ranking r = {scores, 3, 0, {text, sizeof text, 0}};
  OK(lexspace_similar(h, "Tea", &r, &e));
  CHECK(r.count == 3 && strncmp(text, "coffee\n", 7) == 0 && r.words.size == strlen(text) + 1);
  OK(lexspace_cosine(h, "tea", "coffee", &cosine, &e));
  CHECK(cosine == scores[0]);

  lexspace_floats one = {tea, 300, 0}, two = {both, 600, 0};
  uint8_t known[2];
  OK(lexspace_vector(h, "tea", &one, &e));
  OK(lexspace_vectors(h, "zebra\ntea\n", 2, &two, known, &e));
  CHECK(!known[0] && known[1] && both[0] == 0 && memcmp(both + one.size, tea, one.size * sizeof *tea) == 0);
  GIVES(UNKNOWN_WORD, lexspace_vectors(h, "zebra\ntea\n", 2, &two, NULL, &e));
  OK(lexspace_nearest(h, tea, one.size, &r, &e));
  CHECK(strncmp(text, "tea\ncoffee\n", 11) == 0 && fabsf(scores[0] - 1) < 1e-5f);

  OK(lexspace_expect(h, "ngram", "the baker bakes ___ in the oven", &r, &e));
  CHECK(strncmp(text, "bread\n", 6) == 0);
  uint64_t documents[3];
  lexspace_hits hits = {documents, scores, 3, 0};
  OK(lexspace_search(h, "oven every morning smells", &hits, &e));
  CHECK(hits.count == 3 && documents[0] == 1);
  OK(lexspace_call(h, "senses/tag", "{\"texts\":[\"The baker bakes a [roll] in the oven.\"]}",
                   &r.words, &e));
  CHECK(strstr(text, "\"sense\":\"food\""));
  return NULL;
}

static void misuse(lexspace_handle h) {
  float x[3];
  lexspace_text none = {NULL, 0, 0}, lying = {NULL, 4096, 0};
  lexspace_floats few = {x, 3, 0};
  lexspace_ranking r = {x, 3, 0, none}, no_scores = {NULL, 3, 0, none}, no_top = {x, 0, 0, none};
  GIVES(NULL, lexspace_open("v.index", NULL, NULL, 0, NULL, &e));
  GIVES(NULL, lexspace_call(h, NULL, "{}", &none, NULL));
  GIVES(NULL, lexspace_call(h, "info", "{}", NULL, &e));
  GIVES(NULL, lexspace_call(h, "info", "{}", &lying, &e));
  GIVES(NULL, lexspace_vector(h, NULL, &few, &e));
  GIVES(NULL, lexspace_vector(h, "dog", NULL, &e));
  GIVES(NULL, lexspace_cosine(h, "dog", "cat", NULL, &e));
  GIVES(NULL, lexspace_similar(h, "dog", NULL, &e));
  GIVES(NULL, lexspace_similar(h, "dog", &no_scores, &e));
  GIVES(NULL, lexspace_expect(h, NULL, "a ___", &r, &e));
  GIVES(NULL, lexspace_search(h, "dog", NULL, &e));
  GIVES(BAD_REQUEST, lexspace_similar(h, "dog", &no_top, &e));
  GIVES(BAD_REQUEST, lexspace_call(h, "nothing", "{}", &none, &e));
  GIVES(BAD_REQUEST, lexspace_expect(h, "ngram", "no gap", &r, &e));
  GIVES(BAD_REQUEST, lexspace_vectors(h, "dog\n", 2, &few, NULL, &e));
  GIVES(BAD_REQUEST, lexspace_rows(h, 1, SIZE_MAX, &few, &e));
  GIVES(UNKNOWN_WORD, lexspace_similar(h, "", &r, &e));
  GIVES(CLOSED, lexspace_cosine(0, "dog", "cat", x, &e));

  GIVES(SHORT, lexspace_vector(h, "dog", &few, &e));
  CHECK(few.size > 3);
  GIVES(SHORT, lexspace_expect_vector(h, "ngram", "a ___", &few, &e));
  GIVES(SHORT, lexspace_similar(h, "tea", &r, &e));
  char *text = calloc(r.words.size + 1, 1);
  text[r.words.size] = '!';
  r.words = (lexspace_text){text, r.words.size - 1, 0};
  GIVES(SHORT, lexspace_similar(h, "tea", &r, &e));
  r.words.capacity++;
  OK(lexspace_similar(h, "tea", &r, &e));
  CHECK(r.count == 3 && strncmp(text, "coffee\n", 7) == 0 && text[r.words.size] == '!');
  free(text);

  char long_word[5000] = {0};
  memset(long_word, 'x', sizeof long_word - 1);
  GIVES(UNKNOWN_WORD, lexspace_cosine(h, long_word, "cat", x, &e));
  CHECK(strlen(e.message) < sizeof e.message);
}

static void fork_and_call(lexspace_handle h) {
  pid_t child = fork();
  if (child == 0) {
    alarm(60);
    GIVES(FORKED, lexspace_open("v.index", NULL, NULL, 0, &h, NULL));
    GIVES(FORKED, lexspace_close(h, &e));
    CHECK(strstr(e.message, "spawn"));
    exit(0);
  }
  int status;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *ask_damaged(void *handle) {
  float cosine;
  GIVES(DAMAGED, lexspace_cosine(*(lexspace_handle *)handle, "dog", "cat", &cosine, &e));
  return NULL;
}

static void on_threads(void *(*run)(void *), lexspace_handle h) {
  pthread_t threads[8];
  run(&h);
  for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, run, &h) == 0);
  for (int i = 0; i < 8; i++) CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv) {
  CHECK(argc == 2);
  build(argv[1]);
  exchange();
  texts();
  lexspace_handle h, second;
  GIVES(BAD_REQUEST, lexspace_open(NULL, "missing.space", NULL, 0, &h, &e));
  GIVES(DAMAGED, lexspace_open(NULL, argv[1], NULL, 0, &h, &e));
  OK(lexspace_open("v.index", "v.space", "v.senses", 0, &h, &e));
  misuse(h);
  fork_and_call(h);
  on_threads(ask, h);
  OK(lexspace_close(h, &e));

  lexspace_text none = {NULL, 0, 0};
  OK(lexspace_open(NULL, "v.space", NULL, 1, &second, &e));
  CHECK(second != h);
  GIVES(CLOSED, lexspace_close(h, &e));
  GIVES(CLOSED, lexspace_words(h, &none, &e));
  GIVES(NOT_LOADED, lexspace_tokens(second, &none, &e));

  GIVES(SHORT, lexspace_words(second, &none, &e));
  CHECK(truncate("v.space", 0) == 0);
  on_threads(ask_damaged, second);
  /* With the file gone, only the answer that was kept can give this. */
  lexspace_text words = {malloc(none.size), none.size, 0};
  OK(lexspace_words(second, &words, &e));
  GIVES(DAMAGED, lexspace_words(second, &words, &e));
  free(words.data);
  OK(lexspace_close(second, &e));
  return 0;
}
