// Fitgaps fits the weights of the sentence model, on gaps that it draws from held-out text.
//
//	go run ./bench/fitgaps -stage linear|network INDEX TEXT GAPS [INDEX TEXT GAPS ...]
//
// It rewrites that stage's part of the weights file. The network corrects the linear stage
// as compiled in, so fit that first, and run the command again for the network.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	stage := flag.String("stage", "network", "fit the linear stage or the network")
	path := flag.String("weights", "engine/expect/sentence_weights.txt", "the weights file")
	epochs := flag.Int("epochs", 6, "passes over the gaps")
	flag.Parse()
	if err := run(*stage, *path, *epochs, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(stage, path string, epochs int, args []string) error {
	if len(args) == 0 || len(args)%3 != 0 || stage != "linear" && stage != "network" {
		return errors.New("usage: fitgaps -stage linear|network INDEX TEXT GAPS [INDEX TEXT GAPS ...]")
	}
	old, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var examples []example
	for corpus := range slices.Chunk(args, 3) {
		n, err := strconv.Atoi(corpus[2])
		if err != nil {
			return err
		}
		some, err := readExamples(context.Background(), corpus[0], corpus[1], n)
		if err != nil {
			return err
		}
		log.Printf("%s: %d gaps", corpus[0], len(some))
		examples = append(examples, some...)
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
	net := newNetwork(examples, stage == "linear", random)
	net.fit(examples, epochs, random)

	linear, layers, _ := strings.Cut(strings.TrimSpace(string(old)), "\n\n")
	if stage == "linear" {
		_, linear, _ = strings.Cut(net.String(), " ") // a softmax needs no bias
	} else {
		layers = net.String()
	}
	return os.WriteFile(path, fmt.Appendf(nil, "%s\n\n%s\n", linear, layers), 0o666)
}
