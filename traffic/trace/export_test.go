package trace

// Shelve sets the bytes that a run takes before it reads waiting packets from their file.
func (p *Plan) Shelve(bytes int) { p.memory = bytes }
