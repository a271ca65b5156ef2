package sheet

import (
	"encoding/binary"
	"math/bits"
)

// eightDigits returns the number with which text begins, as far as its first eight bytes hold it,
// and the digits' count. It works on all eight at once, and has no branch that could be mispredicted.
func eightDigits(text []byte) (number int64, count int) {
	x := binary.LittleEndian.Uint64(text) ^ 0x3030303030303030 // a digit becomes its value
	count = bits.TrailingZeros64((x+0x7676767676767676|x)&0x8080808080808080) >> 3
	x = x << ((64 - 8*count) & 63) * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff // pairs of digits
	return int64(x * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff * (10000<<32 + 1) >> 32), count
}

// leadingNumber returns the number with which text begins, and its length, up to mostDigits.
func leadingNumber(text []byte) (number int64, length int) {
	if len(text) >= 8 {
		if number, length = eightDigits(text); length < 8 {
			return number, length
		}
	}
	for ; length < min(len(text), mostDigits) && text[length]-'0' <= 9; length++ {
		number = 10*number + int64(text[length]-'0')
	}
	return number, length
}

func plainNumber(text []byte) int64 {
	if number, length := leadingNumber(text); length > 0 && length == len(text) {
		return number
	}
	return NotPlain
}
