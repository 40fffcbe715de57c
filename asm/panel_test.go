package asm_test

import (
	"math"
	"testing"

	"github.com/lexspace/lexspace/asm"
)

// levelOf reads a dimension of a panel's row, by the documented order.
func levelOf(row *asm.PanelRow, d int) int { return int(row[16*(d/4%4)+4*(d/16)+d%4]) }

type panelValues = [asm.PanelDims]float32

func TestPackRow(t *testing.T) {
	eachTrial(t, func(t trial) {
		for range 200 {
			var before, steps, perSteps panelValues
			for d := range before {
				steps[d] = float32(math.Ldexp(1, t.rng.IntN(20)-10))
				before[d], perSteps[d] = steps[d]*float32(t.rng.IntN(1200)-600)/4, 1/steps[d] // with ties, and too large
			}
			row, values := &guarded(t, make([]asm.PanelRow, 1))[0], &guarded(t, []panelValues{before})[0]
			asm.PackRow(row, values, &steps, &perSteps)
			for d, value := range before {
				want := float32(math.RoundToEven(float64(value / steps[d])))
				if levelOf(row, d) != int(min(max(want, -128), 127)) || values[d] != value-want*steps[d] {
					t.Fatalf("%v in steps of %v gave level %d, and left %v", value, steps[d], levelOf(row, d), values[d])
				}
			}
		}
	})
	refuses(t, map[string]func(){"nil": func() { asm.PackRow(nil, nil, nil, nil) }})
}

func BenchmarkPackRow(b *testing.B) {
	var row asm.PanelRow
	var values, steps panelValues
	measure(b, "64", asm.PanelDims, "element", func() { asm.PackRow(&row, &values, &steps, &steps) })
}
