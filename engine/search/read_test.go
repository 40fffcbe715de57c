package search_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lexspace/lexspace/engine/search"
)

func TestReadQueries(t *testing.T) {
	const both = "7=red wine, dry 3=cheese "
	for _, c := range []struct {
		name, file string
		ids        bool
		want       string
	}{
		{"f", `{"_id": "7", "title": "", "text": "red wine, dry", "metadata": {}}` + "\n" + `{"query": "cheese", "qid": 3}`, false, both},
		{"f", "7\tred wine, dry\r\n3\tcheese\r\n", false, both},
		{"f", "7\tred wine, dry\n3 cheese", true, both},
		{"f", "7,red wine, dry\n3,cheese", false, both},
		{"f", "7,red wine, dry\n3,cheese", true, both},
		{"f", "7:red wine, dry\n3:cheese", false, both},
		{"f", "Our queries\n\nQuery;Notes;Query ID\nred wine, dry;x;7\ncheese;;3\n", false, both},
		{"f", "id,text\n7,\"red wine, dry\"\nid,text\n3,cheese\n", false, both},
		{"f", "<top>\n<num> Number: 007\n<title> Topic: red wine,\ndry\n\n<desc> Description:\nx\n</top>\n<top>\n<num>3</num><title>cheese</title></top>", false, both},
		{"f", "<topics>\n<topic number=\"7\" type=\"x\">\n<query>red wine&#44; dry</query></topic>\n<topic number='3'><query>cheese</query></topic></topics>", false, both},
		{"f", "id,text\n7,\"red\nwine\"\n", false, "7=red\nwine "},
		{"f", "a\t\"red\nb\twine\"\n", false, "a=\"red b=wine\" "},
		{"f.csv", "web-7,wine\nweb-3,cheese", false, "web-7=wine web-3=cheese "},
		{"f.csv", "query\nwine\nquery\n", false, "1=wine 2=query "},
		{"f", "0 wine\n1 cheese\n", false, "0=wine 1=cheese "},
		{"f", "text\n\n#wine\ntitle, author\n", false, "1=text 3=#wine 4=title, author "},
		{"f", "1,000 genomes\n9:30 trains\n", false, "1=1,000 genomes 2=9:30 trains "},
		{"f", "1984 orwell\n2001 film\n", false, "1=1984 orwell 2=2001 film "},
		{"f", "1984: a novel\n", false, "1=1984: a novel "},
		{"f", "covid-19, symptoms\n", false, "1=covid-19, symptoms "},
		{"f", "9 a\n4 b\n7 c\n2 d\n8 e\n", false, "f:1: every line begins with a number"},
		{"f", "wine\n2\tbread\n3\tcheese\n", false, "f:1: expected an id"},
		{"f", "1\twine\n1\tcheese\n", false, `f:2: the id "1" is also on line 1`},
		{"f", "1\twine\tx\n", false, "f:1: the row has 3 cells"},
		{"f", "id,text\n,wine\n", false, "f:2: expected an id"},
		{"f.csv", "code,text\n7,wine\n", false, "f.csv:1: no column holds"},
		{"f", `{"_id": 1, "body": "wine"}`, false, `f:1: the object has no "text"`},
		{"f", "<top>\n<num> 3\n<desc> x", false, "f:1: the topic lacks"},
		{"f", "wine\ncaf\xe9", false, "f:2: this is not UTF-8"},
	} {
		lines, err := search.ReadQueries(strings.NewReader(c.file), c.name, c.ids)
		got := ""
		for _, line := range lines {
			got += fmt.Sprintf("%s=%s ", line.ID, line.Text)
		}
		if got != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%q gives %q, %v; want %q", c.file, got, err, c.want)
		}
	}
}
