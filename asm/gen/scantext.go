package main

func init() {
	define("scantext", kernel{"scanText", "(spaces, newlines, closers []uint64, text []byte)", allSets, scanText})
}

// The six white space bytes differ in their low four bits, so a byte is white
// space if it equals the table entry that those bits choose. So do the closers.
func scanText(e *emitter) {
	spaces := e.base("spaces")
	newlines := e.base("newlines")
	closers := e.base("closers")
	text := e.base("text")
	n := e.length("text")
	lookup := func(table memory) vector {
		v := e.vector()
		if e.wide() {
			e.VBROADCASTI32X4(table, v)
		} else {
			e.VBROADCASTI128(table, v)
		}
		return v
	}
	equal := func(a, b vector, dst memory) {
		if e.wide() {
			mask := e.K()
			e.VPCMPEQB(a, b, mask)
			e.KMOVQ(mask, dst)
			return
		}
		bytes := e.vector()
		mask := e.GP32()
		e.VPCMPEQB(a, b, bytes)
		e.VPMOVMSKB(bytes, mask)
		e.MOVL(mask, dst)
	}
	among := func(bytes, set vector, dst memory) {
		chosen := e.vector()
		e.VPSHUFB(bytes, set, chosen)
		equal(bytes, chosen, dst)
	}
	spaceSet := lookup(e.table("whiteSpace", 0x00000020, 0, 0x0b0a0900, 0x00000d0c))
	closerSet := lookup(e.table("closers", 0x00222101, 0, 0x00002900, 0x002e002c)) // the first is 1, which 0 does not equal
	newline := e.broadcast(e.table("newline", 0x0a0a0a0a))

	e.SHRQ(shift(3), n)
	i := e.counter() // bytes of output
	e.repeat("block", i, n, 8, func() {
		for offset := 0; offset < 64; offset += e.size() {
			bytes := e.load(element(text, i, 8).Offset(offset))
			among(bytes, spaceSet, element(spaces, i, 1).Offset(offset/8))
			among(bytes, closerSet, element(closers, i, 1).Offset(offset/8))
			equal(bytes, newline, element(newlines, i, 1).Offset(offset/8))
		}
	})
	e.leave()
}
