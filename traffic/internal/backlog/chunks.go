package backlog

// chunks is memory in small pieces that all queues share. Unlike a slice for each, it leaves no
// garbage as they grow, and what one has used serves another.
type chunks struct {
	pages []*[pageChunks]chunk
	made  int32 // they are numbered from 1
	spare int32 // the first of a list, or 0
}

const pageChunks = 64

type chunk struct {
	next   int32 // or 0
	length uint8
	data   [123]byte
}

func (c *chunks) at(n int32) *chunk { return &c.pages[uint32(n-1)/pageChunks][uint32(n-1)%pageChunks] }

// get returns the number of an empty chunk.
func (c *chunks) get() int32 {
	if n := c.spare; n != 0 {
		reused := c.at(n)
		c.spare, reused.next, reused.length = reused.next, 0, 0
		return n
	}
	if c.made%pageChunks == 0 {
		c.pages = append(c.pages, new([pageChunks]chunk))
	}
	c.made++
	return c.made
}

func (c *chunks) free(n int32) { c.at(n).next, c.spare = c.spare, n }
