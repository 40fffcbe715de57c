package matrix

import "github.com/lexspace/lexspace/index/plumbing/offheap"

// AppendBlock appends a block of s: its rows' scales, and then each tile after its length.
// scratch is the calling goroutine's own.
func (s *Sparse) AppendBlock(dst []uint32, block int, scratch *[]uint32) ([]uint32, error) {
	dst = append(dst, offheap.Cast[uint32](s.Scales[s.Cuts[block]:s.Cuts[block+1]])...)
	tiles, err := s.spill.Get(scratch, s.tiles[block]...)
	for _, tile := range tiles {
		dst = append(append(dst, uint32(len(tile))), tile...)
	}
	return dst, err
}

// RestoreBlock is [Sparse.SetBlock] for what [Sparse.AppendBlock] gave. It leaves out the layers that s does not use.
func (s *Sparse) RestoreBlock(block int, words []uint32) error {
	rows := s.Cuts[block+1] - s.Cuts[block]
	b := Block{rows: rows, scales: offheap.Cast[float32](words[:rows])}
	for words = words[rows:]; len(words) > 0; words = words[1+words[0]:] {
		tile := words[1:][:words[0]]
		if len(b.tiles)%s.layers >= s.depth {
			tile = nil
		}
		b.tiles = append(b.tiles, tile)
	}
	return s.SetBlock(block, &b)
}
