package hot

import (
	"encoding/binary"
	"unsafe"
)

// Load returns eight bytes as a little-endian number. Like [At], it trusts that they are there.
func Load(data []byte, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Pointer(At(data, i)))[:])
}

// Store writes what [Load] reads.
func Store(data []byte, i int, value uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Pointer(At(data, i)))[:], value)
}
