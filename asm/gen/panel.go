package main

const panelDims = 64

func init() {
	define("panel", kernel{"packRow", "(row *[64]int8, values, steps, perSteps *[64]float32)", allSets, packRow})
}

// Packing works within 128-bit lanes, which is what gives a panel's row its order.
func packRow(e *emitter) {
	row := e.param("row")
	values := e.param("values")
	steps := e.param("steps")
	perSteps := e.param("perSteps")
	for part := 0; part < panelDims; part += e.size() {
		var levels [4]vector
		for k := range levels {
			offset := part + k*cacheLine
			value := e.load(at(values, offset))
			level := e.vector()
			taken := e.vector()
			e.VMULPS(at(perSteps, offset), value, level)
			e.VCVTPS2DQ(level, level)
			e.VCVTDQ2PS(level, taken)
			e.VMULPS(at(steps, offset), taken, taken)
			e.VSUBPS(taken, value, value)
			e.VMOVUPS(value, at(values, offset))
			levels[k] = level
		}
		e.VPACKSSDW(levels[1], levels[0], levels[0])
		e.VPACKSSDW(levels[3], levels[2], levels[2])
		e.VPACKSSWB(levels[2], levels[0], levels[0])
		e.VMOVUPS(levels[0], at(row, part))
	}
	e.leave()
}
