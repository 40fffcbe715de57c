//go:build cgo

/* The public functions. A forked child has none of the Go runtime's threads,
 * and would hang on entering Go, so each function looks for a fork first. */

#include <stdio.h>

#include "_cgo_export.h"

static int forked;

#ifndef _WIN32
#include <pthread.h>

static void note_fork(void) { forked = 1; }

__attribute__((constructor)) static void watch_forks(void) { pthread_atfork(NULL, NULL, note_fork); }
#endif

static lexspace_status refuse(lexspace_error *error) {
  if (error) {
    snprintf(error->message, sizeof error->message,
             "lexspace cannot be used in a child that was forked after it was loaded: "
             "use threads, exec a new process, or load it only after the fork "
             "(in Python, use multiprocessing's \"spawn\" or \"forkserver\" start method, or joblib's default workers)");
  }
  return LEXSPACE_FORKED;
}

#define ENTER(function, ...) return forked ? refuse(error) : function(__VA_ARGS__, error)

int lexspace_go_observe(lexspace_observer observer, lexspace_progress progress, uintptr_t context) {
  return observer(&progress, (void *)context);
}

lexspace_status lexspace_build(const char *kind, const char *request, const void *data, size_t size,
                               lexspace_observer observer, void *context, lexspace_error *error) {
  ENTER(lexspace_go_build, (char *)kind, (char *)request, (void *)data, size, observer, (uintptr_t)context);
}

int lexspace_go_read(lexspace_reader reader, lexspace_texts *next, uintptr_t context) {
  return reader(next, (void *)context);
}

lexspace_status lexspace_build_texts(const char *kind, const char *request, lexspace_reader reader,
                                     lexspace_observer observer, void *context, lexspace_error *error) {
  ENTER(lexspace_go_build_texts, (char *)kind, (char *)request, reader, observer, (uintptr_t)context);
}

lexspace_status lexspace_open(const char *index, const char *space, const char *senses, int threads,
                              lexspace_handle *handle, lexspace_error *error) {
  ENTER(lexspace_go_open, (char *)index, (char *)space, (char *)senses, threads, handle);
}

lexspace_status lexspace_close(lexspace_handle handle, lexspace_error *error) { ENTER(lexspace_go_close, handle); }

lexspace_status lexspace_call(lexspace_handle handle, const char *operation, const char *request,
                              lexspace_text *response, lexspace_error *error) {
  ENTER(lexspace_go_call, handle, (char *)operation, (char *)request, response);
}

lexspace_status lexspace_split(lexspace_handle handle, const char *text, int punctuation, lexspace_text *tokens,
                               lexspace_error *error) {
  ENTER(lexspace_go_split, handle, (char *)text, punctuation, tokens);
}

lexspace_status lexspace_vector(lexspace_handle handle, const char *word, lexspace_floats *vector,
                                lexspace_error *error) {
  ENTER(lexspace_go_vector, handle, (char *)word, vector);
}

lexspace_status lexspace_vectors(lexspace_handle handle, const char *words, size_t count,
                                 lexspace_floats *vectors, uint8_t *known, lexspace_error *error) {
  ENTER(lexspace_go_vectors, handle, (char *)words, count, vectors, known);
}

lexspace_status lexspace_row(lexspace_handle handle, const char *word, int64_t *row, lexspace_error *error) {
  ENTER(lexspace_go_row, handle, (char *)word, row);
}

lexspace_status lexspace_counts(lexspace_handle handle, size_t first, size_t count, uint64_t *counts,
                                lexspace_error *error) {
  ENTER(lexspace_go_counts, handle, first, count, counts);
}

lexspace_status lexspace_rows(lexspace_handle handle, size_t first, size_t count, lexspace_floats *vectors,
                              lexspace_error *error) {
  ENTER(lexspace_go_rows, handle, first, count, vectors);
}

lexspace_status lexspace_words(lexspace_handle handle, lexspace_text *words, lexspace_error *error) {
  ENTER(lexspace_go_words, handle, words);
}

lexspace_status lexspace_cosine(lexspace_handle handle, const char *a, const char *b, float *cosine,
                                lexspace_error *error) {
  ENTER(lexspace_go_cosine, handle, (char *)a, (char *)b, cosine);
}

lexspace_status lexspace_similar(lexspace_handle handle, const char *word, lexspace_ranking *nearest,
                                 lexspace_error *error) {
  ENTER(lexspace_go_similar, handle, (char *)word, nearest);
}

lexspace_status lexspace_nearest(lexspace_handle handle, const float *vector, size_t dims,
                                 lexspace_ranking *nearest, lexspace_error *error) {
  ENTER(lexspace_go_nearest, handle, (float *)vector, dims, nearest);
}

lexspace_status lexspace_similar_sum(lexspace_handle handle, const lexspace_term *terms, size_t count,
                                     const char *filters, lexspace_ranking *nearest, lexspace_error *error) {
  ENTER(lexspace_go_similar_sum, handle, (lexspace_term *)terms, count, (char *)filters, nearest);
}

lexspace_status lexspace_embed(lexspace_handle handle, const lexspace_texts *texts, lexspace_floats *vectors,
                               int32_t *known, lexspace_error *error) {
  ENTER(lexspace_go_embed, handle, (lexspace_texts *)texts, vectors, known);
}

lexspace_status lexspace_nearest_texts(lexspace_handle handle, const lexspace_texts *texts, const lexspace_texts *among,
                                       lexspace_pairs *pairs, lexspace_observer observer, void *context,
                                       lexspace_error *error) {
  ENTER(lexspace_go_nearest_texts, handle, (lexspace_texts *)texts, (lexspace_texts *)among, pairs, observer,
        (uintptr_t)context);
}

lexspace_status lexspace_expect(lexspace_handle handle, const char *model, const char *text,
                                lexspace_ranking *fillers, lexspace_error *error) {
  ENTER(lexspace_go_expect, handle, (char *)model, (char *)text, fillers);
}

lexspace_status lexspace_expect_vector(lexspace_handle handle, const char *model, const char *text,
                                       lexspace_floats *scores, lexspace_error *error) {
  ENTER(lexspace_go_expect_vector, handle, (char *)model, (char *)text, scores);
}

lexspace_status lexspace_tokens(lexspace_handle handle, lexspace_text *tokens, lexspace_error *error) {
  ENTER(lexspace_go_tokens, handle, tokens);
}

lexspace_status lexspace_search(lexspace_handle handle, const char *text, lexspace_hits *hits,
                                lexspace_error *error) {
  ENTER(lexspace_go_search, handle, (char *)text, hits);
}

lexspace_status lexspace_ids(lexspace_handle handle, const uint64_t *documents, size_t count, lexspace_text *ids,
                             lexspace_error *error) {
  ENTER(lexspace_go_ids, handle, (uint64_t *)documents, count, ids);
}
