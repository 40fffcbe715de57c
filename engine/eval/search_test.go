package eval

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func searchFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.txt")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func scoreFiles(t *testing.T, runPath, qrelsPath string) SearchScore {
	t.Helper()
	run, err := ReadRun(runPath)
	if err != nil {
		t.Fatal(err)
	}
	topics, err := ReadTopics(qrelsPath)
	if err != nil {
		t.Fatal(err)
	}
	score, err := Search(run, topics)
	if err != nil {
		t.Fatal(err)
	}
	return score
}

func TestSearchByHand(t *testing.T) {
	// The order is a, c, b. The relevant d is missed, as is all of query 2.
	got := scoreFiles(t, searchFile(t, "1\tb\t1\n1\tc\t1\n1\ta\t2\n9\ta\t1\n"), searchFile(t, "1 0 a 1\n1 0 b 2\n1 0 c 0\n1 0 d 1\n2 0 a 1\n"))
	ndcg := (1 + 2/math.Log2(4)) / (2 + 1/math.Log2(3) + 1/math.Log2(4))
	if math.Abs(got.MAP-(1+2./3)/3/2)+math.Abs(got.P10-0.1)+math.Abs(got.NDCG10-ndcg/2) > 1e-12 || got.Coverage != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestSearchAgreesWithTrecEval(t *testing.T) {
	if _, err := exec.LookPath("trec_eval"); err != nil {
		t.Skip("trec_eval is not installed")
	}
	var run, qrels strings.Builder
	random := rand.New(rand.NewPCG(1, 2))
	for query := range 40 { // some are only in one file, some have nothing relevant, and scores tie
		for _, document := range random.Perm(60)[:query%8*5] {
			fmt.Fprintf(&run, "q%d Q0 %d 0 %d test\n", query, document, random.IntN(9))
		}
		for _, document := range random.Perm(60)[:query%7*4] {
			fmt.Fprintf(&qrels, "q%d 0 %d %d\n", query, document, random.IntN(1+query%5))
		}
	}
	runPath, qrelsPath := searchFile(t, run.String()), searchFile(t, qrels.String())
	want, err := exec.Command("trec_eval", "-c", "-m", "map", "-m", "P.10", "-m", "ndcg_cut.10", qrelsPath, runPath).Output()
	score := scoreFiles(t, runPath, qrelsPath)
	got := fmt.Sprintf("map all %.4f P_10 all %.4f ndcg_cut_10 all %.4f", score.MAP, score.P10, score.NDCG10)
	if err != nil || got != strings.Join(strings.Fields(string(want)), " ") {
		t.Errorf("got %s, want %s (%v)", got, want, err)
	}
}

func TestReadTopicsAsSaved(t *testing.T) {
	want := []Topic{{"7", map[string]int{"a": 1, "b": -1}}, {"3", map[string]int{"a": 2}}}
	for _, content := range []string{
		"7 0 a 1\n3 0 a 2\n7 0 b -1\n",
		"\ufeffJudgements\r\n\r\nquery;iteration;document;grade\r\n7;0;a;1\r\n;;;\r\n3;0;a;2,0\r\n7;0;b;-1",
		"query-id\tcorpus-id\tscore\n7\ta\t1\n3\ta\t2\n7\tb\t-1\n7\ta\t1\n",
		"relevance,doc_id,iteration,query_id\n1,a,0,7\n2,a,0,3\n-1,b,0,7\n",
		`{"query-id": 7, "corpus-id": "a", "score": 1}` + "\n" + `{"query-id": "3", "corpus-id": "a", "score": 2.0}` + "\n" + `{"qid": 7, "docno": "b", "label": -1}`,
		"Query document relevance judgements\n\n7 0 a 1\n3 0 a 2\n7 0 b -1\n",
		"7\t0 a 1\n3\t0  a 2\n7\t0 b -1\n",
	} {
		if got, err := ReadTopics(searchFile(t, content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, %v", content, got, err)
		}
	}
}

func TestRunsOfRanksAndOfScores(t *testing.T) {
	qrels := searchFile(t, "1 0 7 1\n")
	for _, content := range []string{
		"1\t7\t1\n1\t8\t2\n1\t9\t3\n",
		"1 7 0\n1 8 1\n",
		"1 7 3\n1 8 2\n1 9 1\n",
		"1 8 10\n1 7 20\n",
		"1.0,8.0,0.5\n1.0,7.0,1\n",
		"qid,pid,Rank\n1,8,2\n1,7,1\n1,9,3\n",
		"qid,pid,score\n1,8,1\n1,7,2\n",
		"qid Q0 docno rank score tag\n1 Q0 8 1 0.1 x\n1 Q0 7 2 0.2 x\n",
	} {
		if got := scoreFiles(t, searchFile(t, content), qrels); got.MAP != 1 {
			t.Errorf("%q has a MAP of %v", content, got.MAP)
		}
	}
}

func TestSearchFilesAreRefusedAtTheFaultyLine(t *testing.T) {
	topics := func(path string) error { _, err := ReadTopics(path); return err }
	run := func(path string) error { _, err := ReadRun(path); return err }
	for _, c := range []struct {
		read          func(string) error
		content, want string
	}{
		{topics, "1 0 a yes\n1 0 b 1\n", ":1: expected query"},
		{topics, "query-id\tcorpus-id\tscore\n1\ta\t\n2\tb\t1\n", ":2: the grade"},
		{topics, "1\ta\n2\tb\t1\n", ":1: expected query"},
		{topics, "1 0 a 1\n1 0 b 0.5\n", ":2: the grade"},
		{topics, "1 0 a 1\n1 0 b\n", ":2: expected 4"},
		{topics, "1 0 a 1\n1 0 a 2\n", ":2: document a already"},
		{topics, "1 Q0 a 1 0.5 run\n", ":1: expected query"},
		{run, "1 a 2\n1 b 1\n1 c 3\n", ":1: the last column may hold ranks or scores"},
		{run, "1 0 a 1\n", ":1: expected query"},
		{run, "1 a 1\n1 b NaN\n", ":2: the score"},
		{run, "1 a 1\n1 a 2\n", ":2: document a is listed twice"},
	} {
		if err := c.read(searchFile(t, c.content)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gives %v", c.content, err)
		}
	}
}
