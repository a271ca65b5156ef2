package trace

// Shelve sets the most bytes of blocks that a run keeps in memory.
func (p *Plan) Shelve(bytes int) { p.shelved = bytes }
