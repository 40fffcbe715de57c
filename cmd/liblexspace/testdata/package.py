"""Uses train, load and embed as a gensim user would. Usage: package.py village.txt, in an empty folder."""

import copy
import importlib
import itertools
import multiprocessing
import operator
import os
import pickle
import signal
import sqlite3
import sys
import tempfile
import unittest
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import lexspace

VILLAGE = Path(sys.argv[1])
TEXTS = VILLAGE.read_text().splitlines()


def optional(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise unittest.SkipTest(str(error)) from None


def train(texts: Any, **settings: Any) -> lexspace.Space:
    return lexspace.train(texts, **{"dims": 16, **settings})


def identity(texts: Any, **settings: Any) -> str:
    """The hash of the space's bytes."""
    return str(train(texts, **settings).models.info["space"]["id"])


class Clean(unittest.TestCase):
    """Each test has a folder of its own, which also takes temporary files."""

    def setUp(self) -> None:
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp(dir="."))
        tempfile.tempdir = os.getcwd()


class Corpora(Clean):
    def test_texts_give_the_space_of_their_file(self) -> None:
        want = identity(VILLAGE)
        database = sqlite3.connect(":memory:")  # which serves only this thread
        self.addCleanup(database.close)
        database.execute("create table t (text)")
        database.executemany("insert into t values (?)", zip(TEXTS))
        with VILLAGE.open() as file:
            for texts in (TEXTS, np.array(TEXTS), file, str(VILLAGE), [VILLAGE], (row[0] for row in database.execute("select * from t")),
                          [text.replace(" ", "\n", 2).replace(" ", "\r", 1).replace(" ", "\0", 3).replace(" ", "\ud83d", 1) for text in TEXTS]):
                self.assertEqual(identity(texts), want)

    def test_each_text_is_one_document(self) -> None:
        for start in ("%PDF-1.4", "BZh91AY&SY", "PAR1", '{"text": "a"}', "id,text", '<?xml version="1.0" encoding="latin1"?>'):
            texts = [start, None, "one\n\ntwo café", float("nan"), "", "word " * 300_000, *TEXTS * 20, "the zebra"]
            lexspace.build_index("t.index", texts, force=True)
            with lexspace.Models(index="t.index") as models:
                self.assertEqual(models.search("café").documents[0], 3)
                self.assertEqual(models.search("zebra").documents[0], len(texts))

    def test_sentences_are_not_file_names(self) -> None:
        Path("tea").write_text("only this file has a zebra\n")
        lexspace.build_space("t.space", ["tea", *TEXTS], dims=16)
        self.assertIn("bread", lexspace.load("t.space"))
        self.assertEqual(list(train(["tea"] * 3 + ["tea time"] * 3)), ["tea", "time"])
        lexspace.build_index("t.index", ["tea"])
        self.assertIn("zebra", lexspace.Models(index="t.index").tokens())
        for paths in (["tea", "gone"], ["gone.txt"], ["gone/part-1"]):
            self.assertRaisesRegex(lexspace.Error, "gone.*no such", lexspace.build_index, "x.index", paths)

    def test_token_lists_and_ids(self) -> None:
        baskets = np.random.default_rng(1).integers(0, 20, (200, 5))
        want = identity([[str(item) for item in basket] for basket in baskets])
        for lists in (baskets, baskets.tolist(), map(tuple, baskets), (iter(basket) for basket in baskets)):
            self.assertEqual(identity(lists), want)
        space = train([None, [], *baskets], preset="baskets")
        self.assertTrue(7 in space and np.int64(7) in space and 20 not in space)
        assert_array_equal(space[[7, 8]], [space["7"], space[8]])
        self.assertEqual(space.most_similar([7, 8]), space.most_similar(["7", "8"]))
        assert_array_equal(space.embed([[7, 8], None]), space.embed(["7 8", ""]))

    def test_a_corpus_is_streamed(self) -> None:
        def endless() -> Iterator[str]:
            yield "x" * (4 << 20)  # too long for a token, which ends the build
            for count in itertools.count():
                self.assertLess(count, 100_000)
                yield "some words " * 100
        self.assertRaisesRegex(ValueError, "memory:1", train, endless())

    def test_search_gives_own_ids(self) -> None:
        lexspace.build_index("t.index", [None, *TEXTS], ids=range(100, 101 + len(TEXTS)))
        hits = lexspace.Models(index="t.index").search("oven")
        documents, _ = hits
        self.assertEqual(hits.ids, [str(99 + number) for number in documents.tolist()])
        self.assertIn("oven", TEXTS[int(hits.ids[0]) - 101])
        self.assertRaisesRegex(ValueError, "document 3 has no id", lexspace.build_index, "x.index", TEXTS, ids=["a", "b"])

    def test_fields_choose_a_part(self) -> None:
        years = np.arange(1990, 1990 + len(TEXTS))
        lexspace.build_index("t.index", TEXTS, ids=years, fields={"year": years})
        self.assertEqual(identity("t.index", where=["year>=2000"]), identity(TEXTS[10:]))
        models = lexspace.Models(index="t.index")
        self.assertEqual(models.call("document", id="1991")["text"], TEXTS[1])
        self.assertEqual(models.search("oven", where=["year=1991"]).ids, ["1991"])

    def test_a_failure_leaves_nothing(self) -> None:
        def broken(fail: Callable[[], object]) -> Iterator[str]:
            yield from TEXTS * 1000
            fail()
            yield from TEXTS
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts a background job with it ignored
        train(TEXTS, path="old.space")
        before = Path("old.space").read_bytes()
        builds: list[Callable[[Any], object]] = [
            train, lambda texts: train(texts, path="old.space"), lambda texts: lexspace.build_index("x.index", texts, segment_tokens=100_000)]
        for build in builds:
            self.assertRaises(ZeroDivisionError, build, broken(lambda: 1 / 0))
            self.assertRaises(KeyboardInterrupt, build, broken(lambda: signal.raise_signal(signal.SIGINT)))
        self.assertEqual(os.listdir(), ["old.space"])
        self.assertEqual(Path("old.space").read_bytes(), before)

    def test_mistakes_name_their_remedy(self) -> None:
        corpus: Any
        for corpus, remedy in ((5, "iterable of texts"), ("The cat sat.", "in a list"), ({"a": "text"}, "values"), ([b"text"], "decode"),
                               ([1, 2], "document 1 is the int 1"), (["a b", ["a"]], "document 2"), ([["a"], "a b"], "document 2"),
                               ([[1.5]], "whole numbers"), ([["new york"]], "join its parts"), ([{"text": "a"}], "only its text"),
                               ([str(VILLAGE)], "Path"), ([], "empty"), ([None], "empty"), (["a b"], 'lower "min_count"')):
            self.assertRaisesRegex((TypeError, ValueError), remedy, train, corpus)
        for settings, remedy in (({"dimz": 8}, 'did you mean "dims"'), ({"vector_size": 8}, "use dims"), ({"dims": "8"}, "whole number"),
                                 ({"dims": 1}, "from 2"), ({"thin": float("nan")}, "finite"), ({"stem": object()}, "stem cannot be"),
                                 ({"threads": -1}, "0 or more"), ({"window": 2.5}, "such as 5"), ({"progress": True}, "function"),
                                 ({"output": "x"}, "use path")):
            self.assertRaisesRegex((TypeError, ValueError), remedy, train, TEXTS, **settings)
        self.assertRaises(FileNotFoundError, lexspace.load, "gone.space")
        self.assertEqual(os.listdir(), [])

    def test_settings_are_keywords(self) -> None:
        space = train(TEXTS, dims=np.int64(12), window=2, min_count=1, keep_case=True, stop_words=frozenset({"and"}))
        self.assertEqual((space.vector_size, len(space.models.info["space"]["settings"]["left"])), (12, 2))
        self.assertTrue("The" in space and "and" not in space and min(space.counts) == 1)

    def test_like_takes_a_space(self) -> None:
        old = train(TEXTS, path="old.space")
        self.assertEqual(identity(TEXTS[:20], like=train(TEXTS), dims=None), identity(TEXTS[:20], like=old, dims=None))

    def test_pandas(self) -> None:
        pandas = optional("pandas")
        for kind in (object, "string", "category"):
            column = pandas.Series([*TEXTS, None], index=range(len(TEXTS), -1, -1), dtype=kind)
            space = train(column)
            assert_array_equal(space.embed(column), space.embed([*TEXTS, ""]))
        self.assertRaisesRegex(TypeError, "one column", train, column.to_frame())


class Habits(Clean):
    def setUp(self) -> None:
        super().setUp()
        self.space = train([*TEXTS, *["aloof"] * 5], spelling=0)

    def test_the_vocabulary_agrees_with_itself(self) -> None:
        space, words = self.space, list(self.space)
        self.assertIn("aloof", space.models.words())  # it has a row, and no vector
        self.assertFalse(any(word in space for word in ("aloof", "zebra", "hot tea", "", "a\0", "\ud83d", None, 1.5)))
        self.assertTrue("TEA" in space and all(word in space for word in words))
        self.assertEqual(len(space), len(words))
        assert_array_equal(space.vectors, space[words])
        assert_array_equal(space.vectors[space.key_to_index["tea"]], space["tea"])
        tokens = lexspace.tokenize(" ".join(TEXTS))
        self.assertEqual(space.counts.tolist(), [tokens.count(word) for word in words])
        self.assertEqual((space.count("Tea"), space.count("zebra")), (tokens.count("tea"), 0))
        self.assertRaises(KeyError, operator.getitem, space, "tea\ndog")
        self.assertRaises(TypeError, operator.getitem, space, None)

    def test_most_similar_is_that_of_numpy(self) -> None:
        space = self.space
        units = space.vectors / np.linalg.norm(space.vectors, axis=1, keepdims=True)
        tea, dog, cake = (space.get_vector(word, norm=True) for word in ("tea", "dog", "cake"))
        cases: list[tuple[dict[str, Any], Any, str]] = [
            ({"positive": "tea"}, tea, "tea"), ({"positive": tea}, tea, ""), ({"positive": tea.tolist()}, tea, ""),
            ({"negative": ["tea"]}, -tea, "tea"), ({"positive": [("tea", 2), dog]}, 2 * tea + dog, "tea"),
            ({"positive": ["tea", "dog"], "negative": ["cake"]}, tea + dog - cake, "tea dog cake"),
            ({"positive": "tea", "restrict_vocab": 9}, tea, "tea")]
        for query, vector, left_out in cases:
            cosines = (units @ vector / np.linalg.norm(vector))[: query.get("restrict_vocab")]
            want = [row for row in np.argsort(-cosines) if space.index_to_key[row] not in left_out.split()][:3]
            got = dict(space.most_similar(**query, topn=3))
            self.assertEqual(list(got), [space.index_to_key[row] for row in want])
            assert_allclose(list(got.values()), cosines[want], atol=1e-5)
        self.assertAlmostEqual(space.similarity("tea", "dog"), float(tea @ dog), places=5)
        self.assertRaises(KeyError, space.most_similar, "zebra")
        self.assertRaises(ValueError, space.most_similar)
        self.assertRaisesRegex(ValueError, "16 values", space.most_similar, tea[:3])

    def test_every_text_gets_a_row(self) -> None:
        texts = ["The tea,\nzebra", None, float("nan"), "", "?!", "zebra"]
        rows, known = self.space.embed(texts, return_known=True)
        self.assertEqual(known.tolist(), [2, 0, 0, 0, 0, 0])
        assert_allclose(np.linalg.norm(rows, axis=1), [1, 0, 0, 0, 0, 1], atol=1e-5)
        assert_array_equal(self.space.embed("the tea zebra"), rows[0])
        assert_array_equal(self.space.embed(text for text in texts * 1000), np.tile(rows, (1000, 1)))
        self.assertEqual(self.space.embed([]).shape, (0, 16))
        self.assertRaisesRegex(TypeError, "document 101", self.space.embed, ["tea"] * 100 + [5])

    def test_nearest_texts_are_those_of_numpy(self) -> None:
        new = ["the farmer sells bread", None, "a violin on the bank"]
        cosines = self.space.embed(new) @ self.space.embed(TEXTS).T
        pairs = self.space.nearest_texts(iter(new), TEXTS, topn=2)
        self.assertEqual(pairs.texts.tolist(), [0, 0, 2, 2])
        assert_array_equal(pairs.matches, np.argsort(-cosines)[[0, 2], :2].ravel())
        assert_allclose(pairs.cosines, cosines[pairs.texts, pairs.matches], atol=1e-5)
        twins = self.space.nearest_texts([*TEXTS, "", "", TEXTS[3].upper()], topn=10**12, min_cosine=0.999)
        self.assertEqual((twins.texts.tolist(), twins.matches.tolist()), ([3, len(TEXTS) + 2], [len(TEXTS) + 2, 3]))
        self.assertEqual(len(self.space.nearest_texts([]).texts) + len(self.space.nearest_texts(TEXTS, []).texts), 0)
        self.assertRaises(ValueError, self.space.nearest_texts, TEXTS, min_cosine=2)

    def test_the_tokenizer(self) -> None:
        self.assertEqual(lexspace.tokenize("Zoë’s TEA, please"), ["zoë's", "tea", "please"])
        self.assertEqual(self.space.tokenize("Tea, please", punctuation=True), ["tea", ",", "please"])

    def test_pickles_outlive_an_unnamed_space(self) -> None:
        want = self.space.embed(TEXTS)
        saved = pickle.dumps(self.space)
        self.assertEqual(len(copy.deepcopy(self.space)), len(self.space))
        self.assertEqual(os.listdir(), [])
        self.space.close()
        self.assertRaisesRegex(lexspace.Error, "closed", self.space.embed, TEXTS)
        assert_array_equal(pickle.loads(pickle.dumps(pickle.loads(saved))).embed(TEXTS), want)
        self.assertEqual(os.listdir(), [])

    def test_a_saved_space_is_pickled_as_its_path(self) -> None:
        self.space.save("v.space")
        loaded = lexspace.load("v.space")
        by_path = pickle.dumps(loaded)
        self.assertLess(len(by_path), 1000)
        assert_array_equal(pickle.loads(by_path).vectors, self.space.vectors)
        train(TEXTS, path="v.space")
        self.assertRaisesRegex(ValueError, "no longer", len, pickle.loads(by_path))
        assert_array_equal(pickle.loads(pickle.dumps(loaded)).vectors, self.space.vectors)

    def test_shrink(self) -> None:
        small = self.space.shrink(max_words=5, no_guess=True)
        self.assertEqual((list(small), os.listdir()), (list(self.space)[:5], []))
        self.assertLess(len(pickle.dumps(small)), len(pickle.dumps(self.space)))
        self.assertGreater(small.embed("in the") @ self.space.embed("in the"), 0.99)
        self.space.shrink("small.space")
        self.assertEqual(len(lexspace.load("small.space")), len(self.space))

    def test_export(self) -> None:
        self.space.save_word2vec_format("v.bin", binary=True)
        self.assertEqual(os.listdir(), ["v.bin"])
        lexspace.import_vectors("v.space", "v.bin")
        assert_array_equal(lexspace.load("v.space").vectors, self.space.vectors)

    def test_workers(self) -> None:
        tempfile.tempdir = "/tmp"  # a socket's path must be short
        for method in ("spawn", "forkserver"):
            with multiprocessing.get_context(method).Pool(1) as pool:
                self.assertEqual(pool.apply_async(self.space.most_similar, ["tea"]).get(120), self.space.most_similar("tea"))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            with multiprocessing.get_context("fork").Pool(1) as pool:
                self.assertRaisesRegex(lexspace.Error, "spawn.*forkserver.*joblib", pool.apply_async(self.space.embed, [TEXTS]).get, 120)

    def test_scikit_learn_and_joblib(self) -> None:
        joblib, base = optional("joblib"), optional("sklearn.base")
        vectorizer = optional("lexspace.sklearn").TextVectorizer
        want = self.space.embed(TEXTS)
        assert_array_equal(joblib.Parallel(2)([joblib.delayed(self.space.embed)(TEXTS)])[0], want)
        assert_array_equal(base.clone(vectorizer(self.space)).fit_transform(iter(TEXTS)), want)
        fitted = base.clone(vectorizer()).set_params(dims=16).fit(TEXTS)
        assert_array_equal(pickle.loads(pickle.dumps(fitted)).transform(TEXTS), train(TEXTS).embed(TEXTS))
        self.assertRaisesRegex(ValueError, "not fitted", vectorizer().transform, TEXTS)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
