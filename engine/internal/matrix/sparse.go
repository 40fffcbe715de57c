package matrix

// A Sparse matrix is a list of row blocks, tiled for short stripes. The tiles lie in a spill buffer.
type Sparse struct {
	Cols int
	Cuts []int // block b is the rows [Cuts[b], Cuts[b+1])
	// Scales is the weight that a level stands for, in each row.
	Scales []float32

	layers int // that it uses
	spill  *SpillBuffer
	tiles  [][]Ref // by block, and then as in a Block
}

// NewSparse returns a matrix whose blocks are yet to be set.
func NewSparse(spill *SpillBuffer, cuts []int, cols, layers int) *Sparse {
	s := &Sparse{cols, cuts, make([]float32, cuts[len(cuts)-1]), layers, spill, make([][]Ref, len(cuts)-1)}
	for block := range s.tiles {
		s.tiles[block] = make([]Ref, layers*s.stripes())
	}
	return s
}

// Cuts returns the multiples of size below n, and then n.
func Cuts(n, size int) (cuts []int) {
	for at := 0; at < n; at += size {
		cuts = append(cuts, at)
	}
	return append(cuts, n)
}

func (s *Sparse) stripes() int { return Shape{Rows: s.Cols, Stripe: ShortStripe}.stripes() }

// Rows returns the number of rows.
func (s *Sparse) Rows() int { return s.Cuts[len(s.Cuts)-1] }

// Head returns a view of the first blocks of s.
func (s Sparse) Head(blocks int) *Sparse {
	s.Cuts = s.Cuts[:blocks+1]
	s.tiles = s.tiles[:blocks]
	s.Scales = s.Scales[:s.Rows()]
	return &s
}

// Heaviest returns a view of the first layers of s.
func (s Sparse) Heaviest(layers int) *Sparse {
	s.layers = layers
	return &s
}

// Tiles returns where a block's tiles lie, in the layers that s uses. The caller may save or set them.
func (s *Sparse) Tiles(block int) []Ref { return s.tiles[block][:s.layers*s.stripes()] }

// appendLayers appends where a block's tiles for one stripe lie.
func (s *Sparse) appendLayers(refs []Ref, block, stripe int) []Ref {
	for layer := range s.layers {
		refs = append(refs, s.tiles[block][layer*s.stripes()+stripe])
	}
	return refs
}

// SetBlock stores a copy of b, which may have fewer layers. Goroutines may set different blocks at once.
func (s *Sparse) SetBlock(block int, b *Block) (err error) {
	copy(s.Scales[s.Cuts[block]:], b.scales)
	for i, tile := range b.tiles {
		if len(tile) > b.rows && err == nil {
			s.tiles[block][i], err = s.spill.Put(tile)
		}
	}
	return err
}
