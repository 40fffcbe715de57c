"""Uses the module as a Python program would. Usage: host.py village.txt, in an empty folder."""

import os
import pickle
import signal
import sys
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

import lexspace
from lexspace import Models, Status

VILLAGE = Path(sys.argv[1])
GAP = "the baker bakes ___ in the oven"


def setUpModule() -> None:
    lexspace.build_index("v.index", VILLAGE)
    lexspace.build_space("v.space", index="v.index")


class Queries(unittest.TestCase):
    def setUp(self) -> None:
        self.models = Models(index="v.index", space="v.space")
        self.addCleanup(self.models.close)

    def test_neighbours_are_those_of_numpy(self) -> None:
        words, matrix = self.models.words(), self.models.matrix()
        np.testing.assert_array_equal(self.models.vectors(words), matrix)
        dog = self.models.vector("dog")
        cosines = matrix @ dog / np.linalg.norm(matrix, axis=1) / np.linalg.norm(dog)
        order = np.argsort(-cosines)[1:4]
        got = self.models.similar("dog", 3)
        self.assertEqual(got.words, [words[i] for i in order])
        np.testing.assert_allclose(got.scores, cosines[order], atol=1e-5)
        self.assertEqual(self.models.nearest(dog, 4).words, ["dog", *got.words])
        self.assertEqual(self.models.cosine("dog", got.words[0]), got.scores[0])
        self.assertEqual(len(self.models.similar("dog", 10_000).scores), len(words) - 1)

    def test_unknown_words(self) -> None:
        self.assertRaisesRegex(KeyError, "zebra", self.models.vectors, ["dog", "zebra"])
        vectors, known = self.models.known_vectors(["dog", "zebra", "cat"] * 100)
        self.assertEqual(known.tolist(), [True, False, True] * 100)
        rows = [self.models.vector("dog"), np.zeros(self.models.dims), self.models.vector("cat")]
        np.testing.assert_array_equal(vectors, rows * 100)
        self.assertEqual(self.models.vectors([]).shape, (0, self.models.dims))
        self.assertRaises(ValueError, self.models.vector, "dog\0s")
        self.assertRaises(lexspace.Error, self.models.vectors, ["dog\ncat"])

    def test_fast_paths_agree_with_json(self) -> None:
        for model in ("sentence", "ngram", "distance"):
            top, whole = self.models.expect(GAP, 3, model), self.models.expect_vector(GAP, model)
            self.assertEqual(top.words, [f["word"] for f in self.models.call("expect", text=GAP, top=3, model=model)["fillers"]])
            np.testing.assert_array_equal(top.scores, [whole[self.models.tokens().index(word)] for word in top.words])
        self.assertAlmostEqual(float(self.models.expect_vector(GAP).sum()), 1, places=4)
        hits = self.models.call("search", text="bread")["hits"]
        self.assertEqual(self.models.search("bread").documents.tolist(), [hit["document"] for hit in hits])

    def test_threads_and_long_answers(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            for answer in pool.map(lambda _: self.models.call("concordance", pattern="*", top=500), range(16)):
                self.assertEqual(len(answer["lines"]), 500)

    def test_senses(self) -> None:
        examples = b"food\tThe baker bakes a [roll] in the oven.\nsound\tThe fiddler plays a drum [roll].\n"
        lexspace.train_senses("v.senses", examples, index="v.index", space="v.space")
        with Models(index="v.index", space="v.space", senses="v.senses") as models:
            tags = models.call("senses/tag", texts=[line.split("\t")[1] for line in examples.decode().splitlines()])["tags"]
            self.assertEqual([tag["sense"] for tag in tags], ["food", "sound"])
        self.assertRaisesRegex(lexspace.Error, "closed", models.vector, "dog")

    def test_forked_child_is_told_the_remedy(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            child = os.fork()
        if child == 0:
            signal.alarm(60)
            try:
                self.models.similar("dog")
            except lexspace.Error as error:
                sent = pickle.loads(pickle.dumps(error))
                os._exit(0 if sent.status == Status.FORKED and "spawn" in str(sent) else 1)
            finally:
                os._exit(1)
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertEqual(self.models.similar("tea").words[0], "coffee")


class Builds(unittest.TestCase):
    def test_every_source_gives_the_same_space(self) -> None:
        split = {"tokenizer": "whitespace"}
        lexspace.build_space("file.space", [VILLAGE], format=split)
        lexspace.build_space("bytes.space", VILLAGE.read_bytes(), format=split)
        lexspace.build_space("tokens.space", (line.split() for line in VILLAGE.read_text().splitlines()))
        self.assertEqual(len({Path(name + ".space").read_bytes() for name in ("file", "bytes", "tokens")}), 1)
        with self.assertRaisesRegex(lexspace.Error, "whitespace"):
            Models(index="v.index", space="tokens.space")

    def test_settings_and_like(self) -> None:
        lexspace.build_space("paper.space", VILLAGE, preset="ri2001", settings={"dims": 64})
        lexspace.build_space("like.space", VILLAGE, like="paper.space")
        with Models(space="paper.space") as old, Models(space="like.space") as new:
            self.assertEqual(new.dims, 64)
            np.testing.assert_array_equal(old.vector("dog"), new.vector("dog"))
        self.assertRaisesRegex(lexspace.Error, "dimz", lexspace.build_space, "x.space", VILLAGE, settings={"dimz": 64})

    def test_stop_words_and_lemmas(self) -> None:
        Path("stop.txt").write_text("the\n")
        Path("lemmas.txt").write_text("cat\tdog\n")
        lexspace.build_space("lists.space", VILLAGE, stop_words=Path("stop.txt"), lemmas="lemmas.txt")
        with Models(space="v.space") as plain, Models(space="lists.space") as listed:
            self.assertEqual(set(plain.words()) - set(listed.words()), {"the", "cat"})
        self.assertRaisesRegex(lexspace.Error, "absent", lexspace.build_space, "x.space", VILLAGE, stop_words="absent")

    def test_merged_indexes_give_the_same_space(self) -> None:
        lines = VILLAGE.read_bytes().splitlines(keepends=True)
        lexspace.build_index("a.index", b"".join(lines[:20]))
        Path("b.txt").write_bytes(b"".join(lines[20:]))
        lexspace.build_index("b.index", "b.txt")
        with self.assertWarnsRegex(UserWarning, "left out"):
            lexspace.merge("ab.index", ["a.index", "b.index", "b.index"])
        lexspace.build_space("ab.space", index="ab.index")
        self.assertEqual(Path("ab.space").read_bytes(), Path("v.space").read_bytes())

    def test_linear_spaces_are_added(self) -> None:
        lexspace.build_space("model.space", VILLAGE, preset="ri2001")
        lexspace.build_space("one.space", VILLAGE, like="model.space")
        lexspace.build_space("two.space", VILLAGE.read_bytes() * 2, like="model.space")
        lexspace.merge("three.space", ["one.space", "two.space"])
        with Models(space="one.space") as one, Models(space="three.space") as three:
            np.testing.assert_array_equal(three.vector("dog"), 3 * one.vector("dog"))

    def test_vectors_survive_export_and_import(self) -> None:
        with Models(space="v.space") as models:
            words, matrix = models.words(), models.matrix()
        for name in ("word2vec", "word2vec-bin", "glove", "npy"):
            more: dict[str, Any] = {"words": "words.txt"} if name == "npy" else {}
            for _ in range(2):  # an export may replace an earlier one
                lexspace.export_vectors(name, "v.space", name, **more)
            lexspace.import_vectors("back.space", name, **more)
            with Models(space="back.space") as back:
                self.assertEqual(back.words(), words)
                np.testing.assert_array_equal(back.matrix(), matrix)
        np.testing.assert_array_equal(np.load("npy"), matrix)
        self.assertRaisesRegex(lexspace.Error, "words", lexspace.import_vectors, "x.space", "npy")
        for words_file, reason in (("v.space", "an input"), ("./x.npy", "another file")):
            self.assertRaisesRegex(lexspace.Error, reason, lexspace.export_vectors, "x.npy", "v.space", "npy", words=words_file)
        self.assertFalse(os.path.exists("x.npy"))

    def test_tokens_are_kept_or_refused(self) -> None:
        lexspace.build_index("marks.index", [["\ufeffa", "B"]])
        self.assertEqual(set(Models(index="marks.index").tokens()), {"", "\ufeffa", "B"})
        self.assertRaisesRegex(ValueError, "document 2", lexspace.build_space, "x.space", [["a"], ["new york", ""]])

    def test_how_text_was_read_is_logged(self) -> None:
        os.mkdir("shards")
        Path("shards/_SUCCESS").write_text("")
        Path("shards/part.txt").write_bytes(VILLAGE.read_bytes())
        with self.assertLogs("lexspace", "INFO") as logged:
            lexspace.build_index("shards.index", "shards")
        self.assertIn("skipped 1 side file", logged.output[0])

    def test_progress_can_cancel(self) -> None:
        self.assertRaises(ZeroDivisionError, lexspace.build_space, "x.space", VILLAGE, progress=lambda _: 1 / 0)
        self.assertFalse(os.path.exists("x.space"))

    def test_a_changed_file_is_an_error(self) -> None:
        whole = Path("v.space").read_bytes()
        for content in (b"", bytes(len(whole))):
            Path("lost.space").write_bytes(whole)
            with Models(space="lost.space") as models:
                Path("lost.space").write_bytes(content)
                with self.assertRaises(lexspace.Error) as caught:
                    models.similar("dog")
                self.assertEqual(caught.exception.status, Status.DAMAGED)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
