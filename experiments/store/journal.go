package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"dualnet/topology/hot"
)

// A journal is a text file that one process appends to. Its first line names the format, and each
// other line is "CHECKSUM KEY VALUE". A line that was cut short or damaged fails its checksum and
// counts as never written.
const (
	journalSuffix = ".journal"
	headerPrefix  = "dualnet journal "
	checksumWidth = 8
)

// syncDelay is how long a record may wait for the disk. Only a power cut could lose it meanwhile.
const syncDelay = time.Second

// location is where a record's value lies.
type location struct {
	path   string
	offset int64
	size   int
}

// reading reads records on one goroutine, and keeps the last journal open for the next.
type reading struct {
	*Store
	file *os.File
	data []byte
}

// read returns a record's value, which is valid until the next call.
func (r *reading) read(at location) (_ []byte, err error) {
	if r.file == nil || r.file.Name() != at.path {
		r.end()
		if r.file, err = os.Open(at.path); err != nil {
			return nil, err
		}
	}
	r.data = hot.Resized(r.data, at.size)
	_, err = r.file.ReadAt(r.data, at.offset)
	return r.data, err
}

func (r *reading) end() {
	if r.file != nil {
		_ = r.file.Close() // it was only read
	}
}

// scan reports the sound records of a journal from an offset on, and returns the offset after its last whole line.
func scan(path string, offset int64, found func(key string, at location)) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer func() { _ = file.Close() }()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	for lines := bufio.NewReaderSize(file, 1<<16); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return offset, nil
		} else if err != nil {
			return offset, err
		}
		if version, ok := bytes.CutPrefix(line, []byte(headerPrefix)); ok {
			if n, _ := strconv.Atoi(string(bytes.TrimSpace(version))); n > Format {
				return offset, newerFormat(path, n)
			}
		}
		checksum, body, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
		if key, value, ok := bytes.Cut(body, []byte(" ")); ok && len(checksum) == checksumWidth && [checksumWidth]byte(line) == checksumOf(body) {
			found(string(key), location{path, offset + int64(checksumWidth+len(key)+2), len(value)})
		}
		offset += int64(len(line))
	}
}

func checksumOf(body []byte) (text [checksumWidth]byte) {
	var sum [4]byte
	binary.BigEndian.PutUint32(sum[:], crc32.ChecksumIEEE(body))
	hex.Encode(text[:], sum[:])
	return text
}

// encodeLine makes an empty buffer a record's line.
func encodeLine[T any](line *bytes.Buffer, key string, value *T, encode func(*bytes.Buffer, *T) error) error {
	line.WriteString("checksum ")
	line.WriteString(key)
	line.WriteByte(' ')
	if err := encode(line, value); err != nil {
		return err
	}
	text := line.Bytes()
	*(*[checksumWidth]byte)(text) = checksumOf(text[checksumWidth+1:])
	return line.WriteByte('\n')
}

func encodeJSON[T any](line *bytes.Buffer, value *T) error {
	err := json.NewEncoder(line).Encode(value)
	if err == nil {
		line.Truncate(line.Len() - len("\n"))
	}
	return err
}

func decodeJSON[T any](data []byte, value *T) error { return json.Unmarshal(data, value) }

// journal is this process's own journal.
type journal struct {
	file     *os.File
	syncing  *time.Timer
	nextSync time.Time
	err      error // of the first write that failed: what followed a cut line would be lost with it
}

func newJournal(dir string) (*journal, error) {
	file, err := createUnique(dir, journalSuffix)
	if err != nil {
		return nil, err
	}
	j := &journal{file: file}
	_, j.err = fmt.Fprintf(file, "%s%d\n", headerPrefix, Format)
	syncFolder(dir)
	return j, nil
}

func (j *journal) append(line []byte) error {
	if j.err != nil {
		return j.err
	}
	if _, j.err = j.file.Write(line); j.err != nil {
		return j.err
	}
	if now := time.Now(); now.After(j.nextSync) {
		j.nextSync = now.Add(syncDelay)
		j.syncing = time.AfterFunc(syncDelay, func() { _ = j.file.Sync() }) // a record that this loses is run again
	}
	return nil
}

func (j *journal) close() error {
	if j.syncing != nil {
		j.syncing.Stop()
	}
	return errors.Join(j.file.Sync(), j.file.Close())
}

// syncFolder makes a folder's entries durable, where the system can.
func syncFolder(dir string) {
	if folder, err := os.Open(filepath.Clean(dir)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
}
