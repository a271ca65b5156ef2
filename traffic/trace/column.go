package trace

import (
	"encoding/binary"
	"math/bits"

	"dualnet/topology/hot"
)

// column is a list of numbers that takes only as many bits for each as their range needs, or a byte.
type column struct {
	data   []byte // with a word to spare at the end
	offset int64  // of data, in the packed trace
	least  int64
	width  uint // at most 56
	mask   uint64
}

const word = 8 // bytes

func (c *column) at(i int) int64 {
	bit := uint(i) * c.width
	return c.decode(c.data[bit/8:bit/8+word], bit%8)
}

// touch returns the byte in which a value begins, if that is in memory.
func (c *column) touch(i int) byte {
	if at := uint(i) * c.width / 8; at < uint(len(c.data)) {
		return c.data[at]
	}
	return 0
}

func (c *column) decode(data []byte, bit uint) int64 {
	return c.least + int64(binary.LittleEndian.Uint64(data)>>bit&c.mask)
}

// unpack returns the first values, in the memory of an earlier list.
func (c *column) unpack(values []int64, count int) []int64 {
	values = hot.Resized(values, count)
	data, least, width, mask := c.data, c.least, c.width, c.mask
	switch width {
	case 0:
		for i := range values {
			values[i] = least
		}
	case 8:
		for i, value := range data[:count] {
			values[i] = least + int64(value)
		}
	default:
		for i, bit := 0, uint(0); i < len(values); i, bit = i+1, bit+width {
			values[i] = least + int64(binary.LittleEndian.Uint64(data[bit/8:bit/8+word:bit/8+word])>>(bit%8)&mask)
		}
	}
	return values
}

// appendColumn packs values for columnAt.
func appendColumn(data []byte, values []int64) []byte {
	least, most := int64(0), int64(0)
	if len(values) > 0 {
		least, most = values[0], values[0]
	}
	for _, v := range values {
		least, most = min(least, v), max(most, v)
	}
	width := uint(bits.Len64(uint64(most - least)))
	if width > 0 {
		width = max(8, width) // whole bytes are three times as quick to pack and unpack
	}
	size := len(values)*int(width)/8 + word
	data = binary.LittleEndian.AppendUint64(data, uint64(least))
	data = binary.LittleEndian.AppendUint64(data, uint64(size)<<8|uint64(width))
	data = append(data, make([]byte, size)...)
	if packed := data[len(data)-size:]; width > 8 {
		packBits(packed, values, least, width)
	} else if width == 8 {
		packBytes(packed, values, least)
	}
	return data
}

//go:noinline // as packBits
func packBytes(data []byte, values []int64, least int64) {
	data = data[:len(values)]
	for i, v := range values {
		data[i] = byte(v - least)
	}
}

//go:noinline // so that its loop has the registers to itself
func packBits(data []byte, values []int64, least int64, width uint) {
	pending, filled := uint64(0), uint(0)
	for _, v := range values {
		pending |= uint64(v-least) << (filled & 63)
		if filled += width; filled >= 64 {
			binary.LittleEndian.PutUint64(data, pending)
			data, filled = data[word:], filled-64
			pending = uint64(v-least) >> ((width - filled) & 63)
		}
	}
	binary.LittleEndian.PutUint64(data, pending)
}

// columnAt returns the column with which data begins, and the bytes that it takes.
func columnAt(data []byte, offset int64) (column, int) {
	least, shape := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[word:])
	end, width := 2*word+int(shape>>8), uint(uint8(shape))
	return column{data[2*word : end], offset + 2*word, int64(least), width, 1<<width - 1}, end
}
