package main

const (
	labelsSignature = "(row []float32, groups [][8]uint16, count, perLabel int, ids []uint32, weights []float32) bool"
	labelsAhead     = 48 // ids between a label's prefetch and its use: 16 are too few to hide a miss on a Zen 3
	groupBytes      = 16
)

func init() {
	define("labels", kernel{"addLabels", labelsSignature, []set{avx2, neon}, addLabels})
}

// A group is eight scalar adds to memory, so wider vectors have nothing to give.
func addLabels(e *emitter) {
	row := e.base("row")
	eachLabelGroup(e, func(group register, weight memory) {
		w := e.XMM()
		e.VMOVSS(weight, w)
		for place := range 8 {
			position := e.GP64()
			sum := e.XMM()
			e.MOVWLZX(at(group, 2*place), position.As32())
			e.VMOVSS(element(row, position, 4), sum)
			if place < 4 {
				e.VADDSS(w, sum, sum)
			} else {
				e.VSUBSS(w, sum, sum)
			}
			e.VMOVSS(sum, element(row, position, 4))
		}
	})
}

// eachLabelGroup emits the rest of a function with labelsSignature. Labels of
// one group, the usual kind, have a loop of their own.
func eachLabelGroup(e *emitter, add func(group register, weight memory)) {
	groups := e.base("groups")
	count := e.param("count")
	labelBytes := e.param("perLabel")
	ids := e.base("ids")
	n := e.length("ids")
	weights := e.base("weights")
	e.SHLQ(shift(4), labelBytes)
	j := e.counter()
	eachLabel := func(name string, scale func(id register), body func(label register)) {
		e.repeat(name, j, n, 1, func() {
			later := e.word(element(ids, e.ahead(j, n, labelsAhead), 4))
			scale(later)
			e.PREFETCHT0(element(groups, later, 1))
			id := e.word(element(ids, j, 4))
			e.CMPQ(id, count)
			e.JCC(label("done"))
			scale(id)
			e.ADDQ(groups, id)
			body(id)
		})
	}

	e.CMPQ(labelBytes, imm(groupBytes))
	e.JNE(label("long_label"))
	eachLabel("short_label", func(id register) { e.SHLQ(shift(4), id) }, func(group register) {
		add(group, element(weights, j, 4))
	})
	e.JMP(label("done"))
	eachLabel("long_label", func(id register) { e.IMULQ(labelBytes, id) }, func(group register) {
		end := e.address(element(group, labelBytes, 1))
		e.repeat("group", group, end, groupBytes, func() { add(group, element(weights, j, 4)) })
	})

	e.Label("done")
	finished := e.GP8()
	e.CMPQ(j, n)
	e.SETEQ(finished)
	e.Store(finished, e.ReturnIndex(0))
	e.leave()
}
