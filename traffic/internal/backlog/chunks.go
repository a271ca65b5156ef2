package backlog

import "dualnet/topology/hot"

// chunks is memory in small pieces that all queues share. Unlike a slice for each, it leaves no
// garbage as they grow, and what one has used serves another.
type chunks struct {
	pages [][]chunk
	made  int32 // they are numbered from 1
	spare int32 // the first of a list, or 0
}

const pageChunks, chunkBytes = 64, 128

type chunk struct {
	next   int32 // or 0
	length uint8
	data   [chunkBytes - 5]byte
}

func (c *chunks) at(n int32) *chunk {
	return hot.At(*hot.At(c.pages, uint32(n-1)/pageChunks), uint32(n-1)%pageChunks)
}

// get returns the number of an empty chunk.
func (c *chunks) get() int32 {
	if n := c.spare; n != 0 {
		reused := c.at(n)
		c.spare, reused.next, reused.length = reused.next, 0, 0
		return n
	}
	if c.made%pageChunks == 0 {
		c.pages = append(c.pages, make([]chunk, pageChunks))
	}
	c.made++
	return c.made
}

func (c *chunks) free(n int32) { c.at(n).next, c.spare = c.spare, n }
