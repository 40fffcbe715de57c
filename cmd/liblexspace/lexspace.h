/* lexspace: word meaning from raw text. docs/library.md is the manual.
 *
 * Every function returns a status. If that is not LEXSPACE_OK and error is not
 * null, error->message says why. Text is UTF-8 and ends with a NUL. The caller
 * owns all memory, and the library keeps no pointer once a call has returned.
 * Threads may share a handle.
 *
 * The library cannot be used in a child that was forked after it was loaded.
 * It handles SIGSEGV and SIGBUS to survive a file that is cut short while it is
 * open, and passes the host's own faults on. So install any handler for these
 * before loading it. Any other handler needs SA_ONSTACK.
 */
#ifndef LEXSPACE_H
#define LEXSPACE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  LEXSPACE_OK = 0,
  LEXSPACE_NULL = 1,         /* a pointer that is needed is null */
  LEXSPACE_CLOSED = 2,       /* the handle is closed, or was never open */
  LEXSPACE_SHORT = 3,        /* a buffer is too short; its size says what is needed */
  LEXSPACE_BAD_REQUEST = 4,  /* also a file that is missing or may not be used */
  LEXSPACE_UNKNOWN_WORD = 5,
  LEXSPACE_NOT_LOADED = 6,   /* the call needs a model that the handle lacks */
  LEXSPACE_DAMAGED = 7,      /* a file is corrupt, foreign, cut short or overwritten */
  LEXSPACE_CANCELLED = 8,
  LEXSPACE_FORKED = 9,
  LEXSPACE_INTERNAL = 10     /* the system failed, or lexspace has a bug */
} lexspace_status;

typedef struct {
  char message[1024]; /* a longer one is cut between characters */
} lexspace_error;

/* Names a set of open models. It is never 0, and is never used again. */
typedef uint64_t lexspace_handle;

/* Buffers. The caller sets data and capacity. The call sets size, to the
 * elements that it wrote or, with LEXSPACE_SHORT, to those that it needs. data
 * may be null if capacity is 0. Repeating a query with enough room does not
 * repeat its work: a handle keeps the last 16 answers that did not fit. */
typedef struct {
  char *data;
  size_t capacity;
  size_t size; /* the final NUL included */
} lexspace_text;

typedef struct {
  float *data;
  size_t capacity;
  size_t size;
} lexspace_floats;

/* Words with scores, the best first. */
typedef struct {
  float *scores;       /* room for top values */
  size_t top;          /* how many are wanted: 1 or more */
  size_t count;        /* set to how many were found */
  lexspace_text words; /* each is followed by '\n' */
} lexspace_ranking;

/* Documents with scores, the best first. */
typedef struct {
  uint64_t *documents; /* room for top numbers, which count from 1 */
  float *scores;       /* room for top values */
  size_t top;
  size_t count;
} lexspace_hits;

/* Texts that lie one after another. They need no NUL, and may hold any bytes. */
typedef struct {
  const char *data;
  const size_t *sizes; /* of each, in bytes */
  size_t count;
} lexspace_texts;

/* ---- Building ---- */

/* How far a build has come. The strings live until the observer returns. */
typedef struct {
  const char *stage;
  const char *unit;
  int64_t done;
  int64_t total;      /* 0 if unknown */
  const char *note;   /* null, or a problem in the input that did not stop the build */
  const char *remark; /* null, or how the input was read, such as which files were skipped */
} lexspace_progress;

/* Called on the thread that builds: at the start, ten times a second, and for
 * each note and remark. A result other than 0 cancels the work that is left. */
typedef int (*lexspace_observer)(const lexspace_progress *progress, void *context);

/* Builds and saves a model. kind is "index", "space", "senses", "merge",
 * "shrink", "import" or "export", and request is a JSON object, such as
 * {"inputs":["corpus.txt"],"output":"english.space"}.
 * If data is not null, its size bytes are read as a file, in place of inputs.
 * observer may be null. Until a build succeeds, an old output stays whole. */
lexspace_status lexspace_build(const char *kind, const char *request, const void *data, size_t size,
                               lexspace_observer observer, void *context, lexspace_error *error);

/* Lends the next texts of a corpus, until it is called again or the build returns.
 * A count of 0 ends the corpus, and a result other than 0 cancels the build.
 * It is called from other threads, one call at a time, and perhaps beside the observer. */
typedef int (*lexspace_reader)(lexspace_texts *next, void *context);

/* As lexspace_build, for an "index" or a "space" of the texts that reader gives.
 * Each is one document, whatever line breaks it holds, and no format is guessed.
 * context goes to both reader and observer. */
lexspace_status lexspace_build_texts(const char *kind, const char *request, lexspace_reader reader,
                                     lexspace_observer observer, void *context, lexspace_error *error);

/* ---- Opening ---- */

/* Opens models that go together. Any path may be null, but senses need the
 * other two. A call uses up to so many threads; 0 is one for each core. */
lexspace_status lexspace_open(const char *index, const char *space, const char *senses, int threads,
                              lexspace_handle *handle, lexspace_error *error);

/* Cancels the calls in flight, waits until they leave the files, and releases these. */
lexspace_status lexspace_close(lexspace_handle handle, lexspace_error *error);

/* ---- Every query ---- */

/* Answers an operation of the HTTP API, such as "analogy" or "senses/tag".
 * The request and the response are JSON objects. */
lexspace_status lexspace_call(lexspace_handle handle, const char *operation, const char *request,
                              lexspace_text *response, lexspace_error *error);

/* The words of a text, each followed by '\n', and its other tokens too unless punctuation is 0.
 * The rules are those of the handle's models, or the default ones for the handle 0. */
lexspace_status lexspace_split(lexspace_handle handle, const char *text, int punctuation, lexspace_text *tokens,
                               lexspace_error *error);

/* ---- Hot queries of a space, without JSON ---- */

/* The vector of a word or phrase. With no room, it tells the dimensions. */
lexspace_status lexspace_vector(lexspace_handle handle, const char *word, lexspace_floats *vector,
                                lexspace_error *error);

/* The vectors of count words, each followed by '\n', one after another. If
 * known is not null, it gets 1 or 0 for each word, and an unknown word gets
 * zeros. Otherwise an unknown word is an error. */
lexspace_status lexspace_vectors(lexspace_handle handle, const char *words, size_t count,
                                 lexspace_floats *vectors, uint8_t *known, lexspace_error *error);

/* The vectors of count rows from first on. Rows count from 0, by falling frequency. */
lexspace_status lexspace_rows(lexspace_handle handle, size_t first, size_t count, lexspace_floats *vectors,
                              lexspace_error *error);

/* The row of a word, or -1 if it has no vector. */
lexspace_status lexspace_row(lexspace_handle handle, const char *word, int64_t *row, lexspace_error *error);

/* How often the words of count rows from first on occurred. Imported vectors give 0. */
lexspace_status lexspace_counts(lexspace_handle handle, size_t first, size_t count, uint64_t *counts,
                                lexspace_error *error);

/* The word of every row, each followed by '\n'. */
lexspace_status lexspace_words(lexspace_handle handle, lexspace_text *words, lexspace_error *error);

/* The cosine of two words or phrases. */
lexspace_status lexspace_cosine(lexspace_handle handle, const char *a, const char *b, float *cosine,
                                lexspace_error *error);

/* The words nearest to a word or phrase, with their cosines. */
lexspace_status lexspace_similar(lexspace_handle handle, const char *word, lexspace_ranking *nearest,
                                 lexspace_error *error);

/* The words nearest to a vector of dims values. */
lexspace_status lexspace_nearest(lexspace_handle handle, const float *vector, size_t dims,
                                 lexspace_ranking *nearest, lexspace_error *error);

/* A word, a phrase or a vector in a sum. It counts at length 1, times its weight. */
typedef struct {
  const char *text; /* null for a vector */
  const float *vector;
  size_t dims;
  float weight; /* 1 adds it, and -1 subtracts it */
} lexspace_term;

/* The words nearest to a sum of count terms, whose own words are left out. filters is
 * null, or a JSON object with filters of the operation "similar", such as {"hide_forms":true}. */
lexspace_status lexspace_similar_sum(lexspace_handle handle, const lexspace_term *terms, size_t count,
                                     const char *filters, lexspace_ranking *nearest, lexspace_error *error);

/* The vectors of texts, one after another. Each has length 1, but a text with no words gets zeros.
 * If known is not null, it gets the number of known words in each text. */
lexspace_status lexspace_embed(lexspace_handle handle, const lexspace_texts *texts, lexspace_floats *vectors,
                               int32_t *known, lexspace_error *error);

/* Pairs of near texts, by rising text and then the best first. Positions count from 0. */
typedef struct {
  size_t top;       /* how many are wanted for each text: 1 or more */
  float min_cosine; /* -1 for all */
  int exact;        /* if 0, a very large search is approximate, and the observer gets a note */
  int64_t *texts;   /* these three have room for top values for each text */
  int64_t *matches;
  float *cosines;
  size_t count; /* set to how many pairs were found */
} lexspace_pairs;

/* The nearest of among to each of texts. If among is null, each text is compared with the others.
 * observer may be null, and is called as for a build. */
lexspace_status lexspace_nearest_texts(lexspace_handle handle, const lexspace_texts *texts, const lexspace_texts *among,
                                       lexspace_pairs *pairs, lexspace_observer observer, void *context,
                                       lexspace_error *error);

/* ---- Hot queries of an index, without JSON ---- */

/* The words that fit the gap that ___ marks in text. model is "sentence" (the best), "ngram" or "distance". */
lexspace_status lexspace_expect(lexspace_handle handle, const char *model, const char *text,
                                lexspace_ranking *fillers, lexspace_error *error);

/* The score of every token in the gap, in the order of lexspace_tokens. */
lexspace_status lexspace_expect_vector(lexspace_handle handle, const char *model, const char *text,
                                       lexspace_floats *scores, lexspace_error *error);

/* Every token of the index, punctuation included, each followed by '\n'. The
 * first is empty: it stands for no token, and its score is 0. */
lexspace_status lexspace_tokens(lexspace_handle handle, lexspace_text *tokens, lexspace_error *error);

/* The documents about a text. The handle's space, if it has one, helps to rank them. */
lexspace_status lexspace_search(lexspace_handle handle, const char *text, lexspace_hits *hits,
                                lexspace_error *error);

/* The own ids of count documents, each followed by '\n'. One that has none gives an empty line. */
lexspace_status lexspace_ids(lexspace_handle handle, const uint64_t *documents, size_t count, lexspace_text *ids,
                             lexspace_error *error);

#ifdef __cplusplus
}
#endif

#endif
