package main

func init() {
	define("peaks", kernel{"raisePeaks", "(peaks, values []float32)", allSets, raisePeaks})
}

// A vector of peaks stays in its register while it goes down its columns.
func raisePeaks(e *emitter) {
	peaks := e.base("peaks")
	width := e.length("peaks")
	values := e.base("values")
	length := e.length("values")
	magnitude := e.constant("magnitude", 1<<31-1)
	column := e.counter()
	e.repeat("column", column, width, e.lanes, func() {
		peak := e.load(element(peaks, column, 4))
		i := e.clone(column)
		x := e.vector()
		e.Label("row")
		e.VANDPS(element(values, i, 4), magnitude, x)
		e.VPMAXSD(x, peak, peak)
		e.ADDQ(width, i)
		e.CMPQ(i, length)
		e.JLT(label("row"))
		e.VMOVUPS(peak, element(peaks, column, 4))
	})
	e.leave()
}
