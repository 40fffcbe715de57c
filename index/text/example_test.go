package text_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/lexspace/lexspace/index/job"
	"github.com/lexspace/lexspace/index/text"
)

func ExampleRules_Words() {
	fmt.Println(text.Rules{}.Words("The miller’s mill, at dawn."))
	// Output: [the miller's mill at dawn]
}

func ExampleReader() {
	table := strings.NewReader("id,title,text\nm1,Mills,\"Water turns\nthe wheel.\"\n")
	reader, err := text.NewReader(context.Background(), []text.Source{text.Stream("notes.csv", table)}, text.Format{}, job.Options{})
	if err != nil {
		panic(err)
	}
	defer reader.Close()
	for block := new(text.Block); reader.Next(block) == nil; {
		fmt.Printf("%s: %q\n", block.Marks[0].Name, block.Text)
	}
	// Output: m1: "Mills\v\vWater turns\vthe wheel.\n"
}
