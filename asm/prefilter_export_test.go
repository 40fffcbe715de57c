package asm

// WithoutVNNI runs f as on a CPU that lacks VNNI.
func WithoutVNNI(f func()) {
	defer func(had bool) { vnni = had }(vnni)
	vnni = false
	f()
}
