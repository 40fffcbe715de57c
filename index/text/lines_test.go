package text

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func TestReadLines(t *testing.T) {
	var got []string
	err := ReadLines(strings.NewReader("\ufeffa\r\n\rb\nc\nd"), "stop.txt", "", func(number int, line string) error {
		if got = append(got, fmt.Sprint(number, line)); line == "c" {
			return io.ErrNoProgress
		}
		return nil
	})
	if !slices.Equal(got, []string{"1a", "2", "3b", "4c"}) || !errors.Is(err, io.ErrNoProgress) || !strings.HasPrefix(err.Error(), "stop.txt:4: ") {
		t.Errorf("got %q, %v", got, err)
	}
}
