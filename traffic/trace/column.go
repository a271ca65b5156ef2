package trace

import (
	"encoding/binary"
	"math/bits"
)

// column is a list of numbers that takes only as many bits for each as their range needs.
type column struct {
	data  []byte // with a word to spare at the end
	least int64
	width uint // at most 56
	mask  uint64
}

const word = 8 // bytes

func columnBytes(count int, width uint) int { return count*int(width)/8 + word }

func (c *column) at(i int) int64 {
	bit := uint(i) * c.width
	return c.least + int64(binary.LittleEndian.Uint64(c.data[bit/8:bit/8+word])>>(bit%8)&c.mask)
}

// appendColumn packs values for cutColumn.
func appendColumn(data []byte, values []int64) []byte {
	least, most := int64(0), int64(0)
	if len(values) > 0 {
		least, most = values[0], values[0]
	}
	for _, v := range values {
		least, most = min(least, v), max(most, v)
	}
	width := uint(bits.Len64(uint64(most - least)))
	size := columnBytes(len(values), width)
	data = binary.LittleEndian.AppendUint64(data, uint64(least))
	data = binary.LittleEndian.AppendUint64(data, uint64(size)<<8|uint64(width))
	data = append(data, make([]byte, size)...)
	if width > 0 {
		packBits(data[len(data)-size:], values, least, width)
	}
	return data
}

func packBits(data []byte, values []int64, least int64, width uint) {
	pending, bit := uint64(0), uint(0)
	for _, v := range values {
		pending |= uint64(v-least) << (bit % 8)
		binary.LittleEndian.PutUint64(data[bit/8:bit/8+word], pending)
		pending >>= (bit%8 + width) & 56
		bit += width
	}
}

// cutColumn returns the column with which data begins, and what follows it.
func cutColumn(data []byte) (column, []byte) {
	least, shape := binary.LittleEndian.Uint64(data), binary.LittleEndian.Uint64(data[word:])
	end, width := 2*word+shape>>8, uint(uint8(shape))
	return column{data[2*word : end], int64(least), width, 1<<width - 1}, data[end:]
}

// notes is a number for each row of a batch. They begin as 0, in no memory, and widen as larger ones are set.
type notes struct{ column }

func (n *notes) get(i int) int32 {
	if n.width == 0 {
		return 0
	}
	return int32(n.at(i))
}

func (n *notes) set(i int, value int32) {
	if uint64(value) > n.mask {
		n.widen(uint(bits.Len32(uint32(value))+7) &^ 7)
	}
	place := n.data[uint(i)*n.width/8:]
	for b := range n.width / 8 {
		place[b] = byte(value >> (8 * b))
	}
}

func (n *notes) widen(width uint) {
	old := *n
	n.column = column{data: make([]byte, columnBytes(batchRows, width)), width: width, mask: 1<<width - 1}
	for i := 0; i < batchRows && old.width > 0; i++ {
		n.set(i, old.get(i))
	}
}
