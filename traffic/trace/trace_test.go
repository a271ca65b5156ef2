package trace_test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/testnet"
	"dualnet/traffic/trace"
)

const ports = 4

type reader func(string, traffic.Ports, int, bool) (*trace.Plan, error)

// row is a packet of a generated trace. Its length is one more than its number, which so shows in its trip.
type row struct {
	tick     int64
	src, dst int
	needs    []int
}

// generate returns rows of which one in so many, and the first, depend on nothing.
func generate(count, rootOneIn int) []row {
	stream, rows := random.New(1, "trace"), make([]row, count)
	for i := range rows {
		rows[i] = row{tick: int64(i / 8), src: stream.IntN(ports), dst: stream.IntN(ports)}
		for n := 1 + stream.IntN(3); n > 0 && i > 0 && i%rootOneIn != 0; n-- {
			rows[i].needs = append(rows[i].needs, i-1-stream.IntN(min(i, 40)))
		}
	}
	return rows
}

// csvOf writes rows, with ids if id is not nil.
func csvOf(rows []row, id func(int) string) string {
	var text strings.Builder
	name := id
	if id == nil {
		name = strconv.Itoa
	} else {
		text.WriteString("id,tick,src,dst,flits,deps\n")
	}
	for i, r := range rows {
		if id != nil {
			text.WriteString(id(i) + ",")
		}
		fmt.Fprintf(&text, "%d,%d,%d,%d,", r.tick, r.src, r.dst, i+1)
		for _, need := range r.needs {
			text.WriteString(name(need) + " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func fate(p traffic.Packet, _ int32) (int64, bool) { return int64(1 + p.Flits%7), p.Flits%5 == 0 }

func replay(t testing.TB, plan *trace.Plan, err error, until int64) []testnet.Trip {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	trips, err := testnet.Run(t, plan, 0, until, fate)
	if err != nil {
		t.Fatal(err)
	}
	return trips
}

func TestPacketsWaitForTheirDependencies(t *testing.T) {
	for name, id := range map[string]func(int) string{
		"row numbers": nil,
		"counting":    func(i int) string { return strconv.Itoa(i + 100) },
		"rising":      func(i int) string { return strconv.Itoa(i + i/50*i) },
		"falling":     func(i int) string { return strconv.Itoa(1e6 - i) },
		"words":       func(i int) string { return fmt.Sprintf("%x.%d-", i, i%3) },
		"names":       func(i int) string { return fmt.Sprint("p", i) },
		"mixed names": func(i int) string { return fmt.Sprintf([]string{"p%d", "p%04d", "q%dx", "p%d.0"}[i%7%4], i) },
		"mixed later": func(i int) string { return fmt.Sprintf([]string{"p%d", "p%04d", "q%dx", "p%d.0"}[i/2%7%4], i) },
		"hexadecimal": func(i int) string { return fmt.Sprintf("%08x", uint32(i+1)*2654435761) }, // some are all digits
	} {
		for _, rootOneIn := range []int{2, 5000, 1e6} {
			rows := generate(3*4096, rootOneIn)
			plan, err := trace.CSV(testnet.File(t, csvOf(rows, id)), testnet.Square(ports), 8, true)
			checkTrips(t, name, rows, replay(t, plan, err, 12_000))
		}
	}
}

func checkTrips(t *testing.T, name string, rows []row, trips []testnet.Trip) {
	t.Helper()
	if len(trips) != len(rows) {
		t.Fatalf("%s: %d of %d packets ended", name, len(trips), len(rows))
	}
	slices.SortFunc(trips, func(a, b testnet.Trip) int { return cmp.Compare(a.Flits, b.Flits) })
	for i, r := range rows {
		if got, want := trips[i], r.ready(trips); got.Created != want || int(got.Src) != r.src || int(got.Dst) != r.dst {
			t.Fatalf("%s: row %d was %+v, want tick %d", name, i, got, want)
		}
	}
}

// Rows here wait far beyond their batch's time, on rows far back, and some on very many.
func TestAWholeTraceCanWait(t *testing.T) {
	stream, rows := random.New(1, "waiting"), generate(70_000, 4)
	for i := range rows {
		rows[i].tick = int64(i / 30_000)
		for n := []int{1, 0, 2, 40}[i%500%7%4]; n > 0 && i%4 != 0; n-- {
			rows[i].needs = append(rows[i].needs, stream.IntN(i))
		}
	}
	path := testnet.File(t, csvOf(rows, nil))
	for _, shelved := range []int{0, 100_000, 1 << 30} {
		plan, err := trace.CSV(path, testnet.Square(ports), 8, true)
		if err != nil {
			t.Fatal(err)
		}
		plan.Shelve(shelved)
		checkTrips(t, fmt.Sprint(shelved, " bytes"), rows, replay(t, plan, nil, 100_000))
	}
}

func TestDependenciesCanBeTurnedOff(t *testing.T) {
	rows := generate(5000, 1e6)
	plan, err := trace.CSV(testnet.File(t, csvOf(rows, nil)), testnet.Square(ports), 8, false)
	trips := replay(t, plan, err, 700)
	if len(trips) != len(rows) || slices.ContainsFunc(trips, func(trip testnet.Trip) bool { return trip.Created != rows[trip.Flits-1].tick }) {
		t.Errorf("%d of %d packets ended, or not from their own ticks", len(trips), len(rows))
	}
	if profile := plan.Profile(); profile.LongestPacket != 5000 || profile.MeanPacket != 2500.5 {
		t.Errorf("the profile is %+v", profile)
	}
}

func TestNamesWithOneHashAreToldApart(t *testing.T) {
	path := testnet.File(t, csvOf(generate(300, 10), func(i int) string { return fmt.Sprintf("%dth", i) }))
	plan, err := trace.CSV(path, testnet.Square(ports), 8, true)
	want := replay(t, plan, err, 700)
	plan, err = trace.UnluckyCSV(path, testnet.Square(ports), 8, true)
	if got := replay(t, plan, err, 700); !slices.Equal(got, want) {
		t.Error("the packets' trips differ")
	}
}

func TestMistakesNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"tick,src,dst,flits\n": "f.csv: has no packets",
		"5,0,1,8\n4,0,1,8\n":   "f.csv:2: tick 4 comes after tick 5",
		"tick,src,dst,id,deps\n0,0,1,EU\n0,0,1,US\n0,0,1,NA\n":    `f.csv:4: id "NA" stands for no packet`,
		"tick,src,dst,name,deps\n0,0,1,1,\n0,0,1,2,\n0,1,0,3,1\n": "f.csv:2: is packet 0, counting from 0, but its name is 1",
		"tick,src,dst,flits,id,deps,delay\n0,0,1,2,0,,9\n":        `f.csv:1: column "delay" would have no effect`,
		",tick,src,dst,deps\n0,0,0,1,\n5,0,0,1,0\n":               "f.csv:3: is packet 1, counting from 0, but its first column says",
		"0,0,4,8\n":                            "f.csv:1: dst 4 is out of range; write a number from 0 to 3",
		"0,0,1,0\n":                            "f.csv:1: flits 0 is out of range",
		"tick,src,dst,flits\n0,0,1,8\n1,0,1\n": "f.csv:3: flits is missing",
		"0,0,1,8\n1,0,1\n":                     "f.csv:2: flits is missing",
		"0,0,1,8\n0,0,1,8,1\n":                 `f.csv:2: depends on "1", which is no earlier packet`,
		"tick,src,dst,id,deps\n0,0,1,7,8\n0,0,1,8,\n":                               `f.csv:2: depends on "8", which is the id of no earlier row`,
		"tick,src,dst,id,deps\n0,0,1,a\n0,0,1,a\n":                                  `f.csv:3: id "a" is already taken`,
		strings.Repeat("0,0,1,8\r\n\r", 90_000) + "0,0,1,8,7 90000\n0,x":            `f.csv:180001: depends on "90000"`,
		strings.Repeat("1,0,1,8\n", 1<<15) + "0,0,1,8,x\n":                          "f.csv:32769: tick 0 comes after tick 1",
		"tick,src,dst,id,deps\n1,0,1,p1\n1,0,1,p01\n1,0,1,p,p0\n0,0,1,p1":           `f.csv:4: depends on "p0"`,
		"tick,src,dst,id,deps\n1,0,1,p1\n1,0,1,p2\n1,0,1,p01\n1,0,1,p,p0\n0,0,1,p1": `f.csv:5: depends on "p0"`,
		strings.Repeat("0,0,1,8\n", 50_000) + "0,x,1":                               `f.csv:50001: src "x" is not a number`,
	} {
		if _, err := trace.CSV(testnet.File(t, text), testnet.Square(ports), 8, true); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %s", text, err, want)
		}
	}
}

func TestATraceIsParsedOnce(t *testing.T) {
	for _, count := range []int{10, 2 * 4096, 70_000} { // the last needs a temporary file
		rows := generate(count, 3)
		for text, read := range map[string]reader{csvOf(rows, nil): trace.CSV, netraceOf(rows): trace.Netrace} {
			path := testnet.File(t, text)
			plan, err := read(path, testnet.Square(ports), 8, true)
			first := replay(t, plan, err, 12_000)
			if again := replay(t, plan, os.Remove(path), 12_000); len(first) != count || !slices.Equal(first, again) {
				t.Errorf("of %d packets, %d ended and then %d, or they differ", count, len(first), len(again))
			}
		}
	}
}

func TestWithoutRoomTheFileIsReadAgain(t *testing.T) {
	const count = 320_000
	text := strings.Repeat("0,0,0,1\n0,3,3,8\n", count/2)
	path := testnet.File(t, text)
	t.Setenv("TMPDIR", path)
	plan, err := trace.CSV(path, testnet.Square(ports), 8, true)
	if trips := replay(t, plan, err, 10); len(trips) != count {
		t.Errorf("%d packets ended", len(trips))
	}
	for _, changed := range []string{text[8:] + "0,0,1,9\n", text[8:]} {
		if err := os.WriteFile(path, []byte(changed), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := testnet.Run(t, plan, 0, 10, fate); err == nil || !strings.Contains(err.Error(), "has changed") {
			t.Errorf("got %v", err)
		}
	}
}

// netraceOf writes rows as a netrace file, in which packets list their dependants. Odd rows carry data.
func netraceOf(rows []row) string {
	order := binary.LittleEndian
	file := append([]byte("UTJH\x00\x00\x80\x3f"), make([]byte, 30)...)
	file = order.AppendUint64(order.AppendUint64(append(file, ports, 0), 0), uint64(len(rows)))
	file = order.AppendUint32(order.AppendUint32(file, 3), 1)
	file = append(file, make([]byte, 8+3+24)...)
	dependants := make([][]byte, len(rows))
	for i, r := range rows {
		for _, need := range r.needs {
			dependants[need] = order.AppendUint32(dependants[need], uint32(i+9))
		}
	}
	for i, r := range rows {
		file = order.AppendUint32(order.AppendUint32(order.AppendUint64(file, uint64(r.tick)), uint32(i+9)), 0)
		file = append(append(file, byte(1+i%2), byte(r.src), byte(r.dst), 0, byte(len(dependants[i])/4)), dependants[i]...)
	}
	return string(file)
}

func TestNetraceHonoursDependencies(t *testing.T) {
	rows := generate(70_000, 3) // more than are checked beforehand
	plan, err := trace.Netrace(testnet.File(t, netraceOf(rows)), testnet.Square(ports+1), 16, true)
	if err == nil {
		plan.Shelve(0) // so that it reads the packed copy while that is being written
	}
	trips := replay(t, plan, err, 12_000)
	if profile := plan.Profile(); len(trips) != len(rows) || profile.Sources != ports+1 || !profile.Sampled {
		t.Fatalf("%d of %d packets ended, with the profile %+v", len(trips), len(rows), profile)
	}
	slices.SortFunc(trips, func(a, b testnet.Trip) int { return cmp.Compare(a.Tag, b.Tag) })
	for i, r := range rows {
		if got := trips[i]; got.Created != r.ready(trips) || int(got.Flits) != 1+i%2*4 || int(got.Dst) != r.dst {
			t.Fatalf("row %d was %+v, want tick %d", i, got, r.ready(trips))
		}
	}
}

// ready returns the tick at which the row's packet should be created, given each row's trip.
func (r row) ready(trips []testnet.Trip) int64 {
	tick := r.tick
	for _, need := range r.needs {
		tick = max(tick, trips[need].Ended)
	}
	return tick
}

func TestBadNetraceFiles(t *testing.T) {
	good := netraceOf(generate(10, 1))
	for text, want := range map[string]string{
		"tick,src,dst\n":                            "is not a netrace file",
		good[:len(good)-5]:                          "after 9 of its 10 packets",
		good + good[len(good)-21:]:                  "more than the 10 packets",
		good[:len(good)-5] + "\x00\x00\x00\x00\x00": "unknown type 0",
		good[:len(good)-4] + "\x09\x00\x00\x00":     "from node 9",
		good[:38] + "\x40" + good[39:]:              "recorded on 64 nodes, but there are 4 ports",
	} {
		if _, err := trace.Netrace(testnet.File(t, text), testnet.Square(ports), 16, true); !setting.IsBadInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestANetraceThatGainsNodesIsRefused(t *testing.T) {
	text := netraceOf(generate(10, 1))
	path := testnet.File(t, text)
	plan, err := trace.Netrace(path, testnet.Square(ports), 16, true)
	if err = cmp.Or(err, os.WriteFile(path, []byte(text[:38]+"\x40"+text[39:]), 0o600)); err != nil {
		t.Fatal(err)
	}
	if _, err := plan.Start(0, 1); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

// What passes the check must replay.
func FuzzTrace(f *testing.F) {
	f.Add(csvOf(generate(6, 2), nil))
	f.Add(csvOf(generate(6, 2), strconv.Itoa))
	f.Add(netraceOf(generate(6, 2)))
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []reader{trace.CSV, trace.Netrace} {
			if plan, err := read(testnet.File(t, text), testnet.Square(ports), 8, true); !setting.IsBadInput(err) {
				replay(t, plan, err, 50)
			}
		}
	})
}

// A comment after each line takes it off the quick path, and must change nothing.
func FuzzPlainRows(f *testing.F) {
	f.Add(csvOf(generate(6, 2), nil))
	f.Add(csvOf(generate(6, 2), strconv.Itoa))
	for _, row := range []string{"1,2,3", "1,2,3,4 0", "1,2,3,4,0;0,,0", "1, 2,3 ,4", "1,2,,3,4", "1,2,3,0", "1,4,3,1", "1,2,3,4,1", "0,2,3,4",
		`1,2,3,4,"[0, 0]"`, `1,2,3,4,"0`, `1,2,3,4,0 "0"`, `1,2,3,"4"`, `1,2,3,4,0,"0"`, `1,2,3,4,""`} {
		f.Add("1,0,1,2\n" + row + "\n")
		f.Add("1,0,1\n" + row + "\n")
		f.Add("tick,src,deps,dst\n1,0,,1\n" + row + "\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsFunc(text, func(c rune) bool { return c > '~' || c == '\x1f' || c == '\r' }) {
			return
		}
		read := func(text string) []testnet.Trip {
			plan, err := trace.CSV(testnet.File(t, text), testnet.Square(ports), 8, true)
			if err != nil {
				return nil
			}
			return replay(t, plan, nil, 50)
		}
		if quick, slow := read(text), read(strings.ReplaceAll(text, "\n", " #\n")); !slices.Equal(quick, slow) {
			t.Errorf("got %v, and with comments %v", quick, slow)
		}
	})
}

func BenchmarkCheckAndReplay(b *testing.B) {
	const rows = 500_000
	path := testnet.File(b, csvOf(generate(rows, 1), nil))
	for b.Loop() {
		plan, err := trace.CSV(path, testnet.Square(ports), 8, true)
		if err != nil {
			b.Fatal(err)
		}
		w, _ := plan.Start(0, 1)
		var senders []int32
		for script := w.(traffic.Script); script.Due() != traffic.Never; {
			senders, _ = script.Advance(script.Due(), senders[:0])
			for _, src := range senders {
				for script.Next(src).Created != traffic.Never {
					continue
				}
			}
		}
		_ = w.(io.Closer).Close()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/packet")
}

func BenchmarkCheck(b *testing.B) {
	const rows = 500_000
	path := testnet.File(b, csvOf(generate(rows, 4), nil))
	for b.Loop() {
		if _, err := trace.CSV(path, testnet.Square(ports), 8, true); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/packet")
}

func TestPortsThatMayBeInBinaryAreRefused(t *testing.T) {
	const doubtful = "0,0000,0001\n1,0001,0011\n"
	_, err := trace.CSV(testnet.File(t, doubtful), testnet.Square(16), 8, true)
	if !setting.IsBadInput(err) || !strings.Contains(err.Error(), "f.csv:2: port 0011 may be in binary") {
		t.Errorf("got %v", err)
	}
	if _, err := trace.CSV(testnet.File(t, doubtful+"2,0007,0011\n"), testnet.Square(16), 8, true); err != nil {
		t.Errorf("decimal ports with leading zeros: %v", err)
	}
}

func TestLengthsThatAreSaidToBeBytesAreRefused(t *testing.T) {
	for text, refused := range map[string]bool{
		"# size in bytes\ntick,src,dst,size\n0,1,2,64\n":                    true,
		"Run 7: lengths are given in bits\ntime,from,to,length\n0,1,2,64\n": true,
		"# packet_size in bytes (flits have 16)\n0,1,2,64\n":                true,
		"# size of each packet in bytes\n0,1,2,64\n":                        true,
		"# cache line size in bytes: 64\n0,1,2,4\n":                         false,
		"# time in cycles / payload size in bytes\n0,1,2,64\n":              true,
		"# lengths are in flits; size in bytes = 16 x flits\n0,1,2,4\n":     false,
		"# size (bytes)\n0,1,2,64\n":                                        true,
		"# size in bytes\ntick,src,dst\n0,1,2\n":                            false,
		"# size in bytes, converted\ntick,src,dst,flits\n0,1,2,4\n":         false,
		"# line size 64 bytes\ntick,src,dst,size\n0,1,2,4\n":                false,
	} {
		_, err := trace.CSV(testnet.File(t, text), testnet.Square(16), 8, true)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "f.csv:1: says") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
