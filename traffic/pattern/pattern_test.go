package pattern_test

import (
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"dualnet/topology/random"
	"dualnet/topology/setting"
	"dualnet/traffic"
	"dualnet/traffic/internal/testnet"
	"dualnet/traffic/pattern"
)

// build makes a pattern of its name and KEY=VALUE words.
func build(words string, ports traffic.Ports) (pattern.Pattern, error) {
	var s pattern.Settings
	for word := range strings.FieldsSeq("pattern=" + words) {
		key, value, _ := strings.Cut(word, "=")
		field, _ := setting.Of(&s).Find(key)
		if err := field.SetText(value); err != nil {
			return nil, err
		}
	}
	if err := setting.Complete(&s); err != nil {
		return nil, err
	}
	return s.New(ports)
}

func choose(t *testing.T, words string, ports traffic.Ports) pattern.Choice {
	t.Helper()
	p, err := build(words, ports)
	if err != nil {
		t.Fatal(err)
	}
	return p.Fix(1)
}

func TestPermutationsOfTheTextbook(t *testing.T) {
	for words, want := range map[string]pattern.Table{
		"identity":          {0, 1, 2, 3, 4},
		"shuffle":           {0, 2, 4, 6, 1, 3, 5, 7},
		"unshuffle":         {0, 4, 1, 5, 2, 6, 3, 7},
		"exchange":          {1, 0, 3, 2, 5, 4, 7, 6},
		"exchange bit=2":    {4, 5, 6, 7, 0, 1, 2, 3},
		"butterfly":         {0, 8, 2, 10, 4, 12, 6, 14, 1, 9, 3, 11, 5, 13, 7, 15},
		"sub-shuffle":       {0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15},
		"super-shuffle":     {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15},
		"sub-butterfly":     {0, 2, 1, 3, 4, 6, 5, 7},
		"super-butterfly":   {0, 1, 4, 5, 2, 3, 6, 7},
		"bit-reversal":      {0, 4, 2, 6, 1, 5, 3, 7},
		"bit-complement":    {3, 2, 1, 0},
		"digit-complement":  {4, 3, 2, 1, 0},
		"digit-reversal":    {0, 3, 6, 1, 4, 7, 2, 5, 8},
		"exchange radix=3":  {1, 2, 0, 4, 5, 3, 7, 8, 6},
		"transpose":         {0, 3, 6, 1, 4, 7, 2, 5, 8},
		"shift":             {1, 2, 0},
		"shift shift=-7":    {3, 4, 0, 1, 2},
		"tornado":           {3, 4, 5, 6, 7, 0, 1, 2},
		"neighbor radix=2":  {3, 2, 1, 0},
		"shuffle+exchange":  {1, 3, 5, 7, 0, 2, 4, 6},
		"shuffle+neighbor":  {1, 3, 5, 7, 2, 4, 6, 0},
		"shuffle+unshuffle": {0, 1, 2, 3, 4, 5, 6, 7},
	} {
		if got := choose(t, words, testnet.Square(len(want))).(pattern.Table); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", words, got, want)
		}
	}
}

func TestLargePermutationsFollowTheirFormulas(t *testing.T) {
	grid := traffic.Ports{Sources: 4096, Sinks: 4096, Radices: []int{128, 32}}
	for name, sink := range map[string]func(int) int{
		"bit-reversal": func(s int) int { return int(bits.Reverse16(uint16(s)) >> 4) },
		"shuffle":      func(s int) int { return s<<1&4095 | s>>11 },
		"transpose":    func(s int) int { return s>>6 | s&63<<6 },
		"tornado":      func(s int) int { return (s+63)%128 + (s/128+15)%32*128 },
		"neighbor":     func(s int) int { return (s+1)%128 + (s/128+1)%32*128 },
	} {
		for src, got := range choose(t, name, grid).(pattern.Table) {
			if int(got) != sink(src) {
				t.Fatalf("%s: %d goes to %d, want %d", name, src, got, sink(src))
			}
		}
	}
}

func TestEachPermutationIsOneOrIsRefused(t *testing.T) {
	for _, kind := range pattern.Builtin() {
		for ports := 1; ports <= 130; ports++ {
			p, err := build(kind.Name, testnet.Square(ports))
			permutation, ok := p.(pattern.Permutation)
			if err != nil || !ok {
				if err != nil && !setting.IsBadInput(err) {
					t.Errorf("%s on %d ports: %v", kind.Name, ports, err)
				}
				continue
			}
			sinks := slices.Compact(slices.Sorted(slices.Values(permutation(7))))
			if len(sinks) != ports || sinks[0] != 0 || int(sinks[ports-1]) != ports-1 {
				t.Errorf("%s on %d ports: %v", kind.Name, ports, sinks)
			}
		}
	}
}

func TestMisfitsNameTheSizesThatFit(t *testing.T) {
	for _, c := range []struct {
		words string
		ports int
		want  string
	}{
		{"bit-reversal", 49, "use 32 or 64 ports, or write active_ports: 32, or pattern: digit-reversal"},
		{"bit-complement", 12, "use 8 or 16 ports"},
		{"transpose", 32, "use 25 or 36 ports"},
		{"shuffle", 48, "use 36 or 49 ports"},
		{"shuffle radix=4", 32, "use 16 or 64 ports"},
		{"sub-shuffle bits=4", 8, "bits: 4 is too many"},
		{"exchange bit=3", 8, "bit: 8 ports have no digit 3"},
		{"hotspot hot_ports=8", 8, "write ports from 0 to 7"},
		{"shufle", 8, `did you mean "shuffle"`},
		{"uniform+shift", 8, "uniform cannot be joined"},
		{"uniform self=false", 1, "self: false leaves"},
	} {
		if _, err := build(c.words, testnet.Square(c.ports)); !setting.IsBadInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %d ports: got %v, want %s", c.words, c.ports, err, c.want)
		}
	}
}

func TestRandomSinksHaveTheirRates(t *testing.T) {
	matrix := testnet.File(t, "0,0,0,0\n1,0,3,0\n0,0,0,8\n4,0,0,0\n")
	for words, want := range map[string]map[int]float64{
		"uniform":                  {0: 0.25, 1: 0.25, 2: 0.25, 3: 0.25},
		"uniform self=false":       {0: 1. / 3, 2: 1. / 3, 3: 1. / 3},
		"hotspot hot_fraction=0.2": {0: 0.4, 1: 0.2, 2: 0.2, 3: 0.2},
		"hotspot hot_fraction=0.4 hot_ports=3,1 self=false": {0: 0.2, 2: 0.2, 3: 0.6},
		"matrix matrix=" + matrix:                           {0: 0.25, 2: 0.75},
	} {
		const src, draws = 1, 200_000
		choice, stream, seen := choose(t, words, testnet.Square(4)), random.New(1, "test"), map[int]float64{}
		for range draws {
			sink, _ := choice.Sink(src, stream.Uint64())
			seen[int(sink)] += 1. / draws
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 0.004 }
		if rates := maps.Collect(choice.Rates(src)); !maps.EqualFunc(seen, want, near) || !maps.EqualFunc(rates, want, near) {
			t.Errorf("%s: drew %v, with rates %v; want %v", words, seen, rates, want)
		}
	}
}

func matrixForms() map[string]string {
	return map[string]string{
		"grid":                 "0,1,3\n0,0,0\n2,0,0\n",
		"spaces":               "Rates of run 7\n0 1 3\n0 0 0\n2 0 0\n",
		"decimal commas":       "0;0,5;1,5\r\n0;0;0\r\n1,0;0;0\r\n",
		"numbered labels":      ",0,1,2\n0,0,1,3\n1,0,0,0\n2,2,0,0\n",
		"numbered top":         "0,1,2\n0,1,3\n0,0,0\n2,0,0\n",
		"corner":               "src\\dst,1,2,3\n1,0,1,3\n2,0,0,0\n3,2,0,0\n",
		"arrow after":          "dst \\ src↓,1,2,3\n1,0,1,3\n2,0,0,0\n3,2,0,0\n",
		"arrow before":         "→dst ↓src,1,2,3\n1,0,1,3\n2,0,0,0\n3,2,0,0\n",
		"named labels":         "Traffic\n,a,b,c\na,,1,3\nb,0,,0\nc,2,0,\n",
		"columns by name":      ",C,A,B\na,3,0,1\nb,0,0,0\nc,0,2,0\n",
		"sorted as text":       "src,n10,n8,n9\nn10,0,2,0\nn8,3,0,1\nn9,0,0,0\n",
		"numbers within names": ",c[10].l1,c[8].l1,c[9].l1\nc[10].l1,0,2,0\nc[8].l1,3,0,1\nc[9].l1,0,0,0\n",
		"numbers far apart":    ",30,10,20\n30,NaN,2,0\n10,3,NaN,1\n20,0,0,NaN\n",
		"a rate in the corner": "output rate,0,1,2\n0,0,1,3\n1,0,0,0\n2,2,0,0\n",
		"from NumPy":           "nan 1 3\n0 nan 0\n2 0 nan\n",
		"a port called input":  "input,fft,dac\n0,1,3\n0,0,0\n2,0,0\n",
		"shuffled numbers":     ",1,0,2\n2,0,2,0\n0,1,0,3\n1,0,0,0\n",
		"fractional labels":    ",1.0,0.0,2.0\n2.0,0,2,0\n0.0,1,0,3\n1.0,0,0,0\n",
		"numbered pivot":       "dst 0 1 2\nsrc\n0 0 1 3\n1 0 0 0\n2 2 0 0\n",
		"pivot":                "dst,n2,n0,n1\nsrc\nn0,3,0,1\nn1,0,0,0\nn2,0,2,0\n",
		"total in the title":   "Traffic matrix total\n0 1 3\n0 0 0\n2 0 0\n",
		"a port called sum":    ",a,sum,c\na,0,1,3\nsum,0,0,0\nc,2,0,0\n",
		"names and numbers":    ",hub,1,2\nhub,0,1,3\n1,0,0,0\n2,2,0,0\n",
		"repeated labels":      ",cpu,cpu,mem\ncpu,0,1,3\ncpu,0,0,0\nmem,2,0,0\n",
		"coordinates":          ",r00,r10,r01\nr00,0,1,3\nr10,0,0,0\nr01,2,0,0\n",
		"a title with numbers": "Run,7,seed\n0,1,3\n0,0,0\n2,0,0\n",
		"empty last cells":     "src,0,1,2\n0,,1,3\n1,,,\n2,2,,\n",
		"from R":               "\"\",\"0\",\"1\",\"2\"\n\"0\",NA,1,3\n\"1\",,,\n\"2\",2,0,NA\n",
		"percent, dashes":      "-,25%,75%\n-,-,-\n50 %,0%,-\n",
		"pairs":                "Dst;Src;Weight\n2;0;1\n1;0;1\n0;2;2\n2;0;2\n",
	}
}

func TestMatrixFormsReadAlike(t *testing.T) {
	want := []map[int]float64{{1: 0.5, 2: 1.5}, {}, {0: 1}}
	for name, text := range matrixForms() {
		p, err := build("matrix matrix="+testnet.File(t, text), testnet.Square(3))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		for src := range want {
			if got := maps.Collect(p.Fix(1).Rates(src)); !maps.Equal(got, want[src]) {
				t.Errorf("%s: source %d has %v, want %v", name, src, got, want[src])
			}
		}
	}
}

func TestASymmetricMatrixWithoutADiagonalHasNoLabels(t *testing.T) {
	p, err := build("matrix matrix="+testnet.File(t, "-,10,20\n10,-,30\n20,30,-\n"), testnet.Square(3))
	if err != nil {
		t.Fatal(err)
	}
	if got := maps.Collect(p.Fix(1).Rates(0)); got[2] != 2*got[1] || len(got) != 2 {
		t.Errorf("got %v", got)
	}
}

func TestMatrixLabelsFindNamedNodes(t *testing.T) {
	ports := traffic.Ports{Sources: 3, Sinks: 3, Names: []string{"lab", "core", "hall"}}
	p, err := build("matrix matrix="+testnet.File(t, ",core,hall,lab\ncore,0,0,0\nhall,0,0,0\nlab,0,1,0\n"), ports)
	if err != nil {
		t.Fatal(err)
	}
	if got := maps.Collect(p.Fix(1).Rates(0)); !maps.Equal(got, map[int]float64{2: 3}) {
		t.Errorf("lab sends %v", got)
	}
	_, err = build("matrix matrix="+testnet.File(t, ",core,hal,lab\ncore,0,0,0\nhal,0,0,0\nlab,0,1,0\n"), ports)
	if !setting.IsBadInput(err) || !strings.Contains(err.Error(), `has "core" as source 0, but that node has port 1`) {
		t.Errorf("a misspelt name gave %v", err)
	}
}

func TestBadFilesNameTheLine(t *testing.T) {
	for _, c := range [][3]string{
		{"matrix", "0,1\n1,0\n", "f.csv:1: has 2 rows of 2 cells, but there are 3 sources"},
		{"matrix", "0,1,1\n1,0\n1,1,0\n", "f.csv:2: has 2 rates for 3 sinks"},
		{"matrix", "0,1,1\n1,0,-1\n1,1,0\n", "f.csv:2: column 3 -1 is out of range"},
		{"matrix", "0,1,1\n1,0,1,busy\n1,1,0\n", "a remark after #"},
		{"matrix", "0,1,1,a\n1,0,1,b\n1,1,0,c\n", "labels go in the first row and the first column"},
		{"matrix", "0,1,1\n1,0,x\n1,1,0\n", `f.csv:2: column 3 "x" is not a number`},
		{"matrix", strings.Repeat("0,1,1,1\n", 4), "f.csv:1: has 4 rows of 4 cells"},
		{"matrix", strings.Repeat("0,1,1\n", 9), "f.csv:4: has more rows than the 3 sources"},
		{"matrix", ",a,b,c\na,n/a,1,1\nb,1,0,1\nc,1,1,0\n", `the line above is no row, since "n/a" is not a number`},
		{"matrix", "0,1,1\n,,\n1,1,0\n", "f.csv:1: has 2 rows, but there are 3 sources; an empty row is skipped"},
		{"matrix", ",a,b,Total\na,0,1,1\nb,2,0,2\nTotal,2,1,3\n", "f.csv:4: is a row of totals"},
		{"matrix", ",a,b,c,Sum\na,0,1,1,2\nb,2,0,2,4\nc,0,0,0,0\n", "f.csv:2: has a column of totals"},
		{"matrix", ",b,a,x\na,0,1,1\nb,2,0,2\nc,0,0,0\n", `f.csv:2: has "b" as source 1 and as sink 0`},
		{"matrix", "n10,n8,n9\n0,1,1\n2,0,2\n0,0,0\n", "f.csv:2: has its rows or its columns out of order"},
		{"matrix", strings.Repeat("0,0,0\n", 3), "has no rate above zero"},
		{"matrix", ",0,1\n0,0,1\n1,1,0\n", "f.csv:1: seems to have labels for 2 sources and 2 sinks, but there are 3 and 3"},
		{"matrix", "-,120,35,80\n120,-,5,7\n35,5,-,9\n80,7,9,-\n", "has 4 rows of 4 cells"},
		{"matrix", "To-From,a,b,c\na,0,1,1\nb,9,0,0\nc,9,0,0\n", "as if the rows were the sinks"},
		{"matrix", ",101,102\n101,NaN,5\n102,2,NaN\n", "labels for 2 sources and 2 sinks"},
		{"matrix", ",a,b\n0,0,1\n0,1,0\n1,1,0\n", "has a label and 2 rates in its rows"},
		{"matrix", ",10,40\n10,0,1\n40,1,0\n", "labels for 2 sources and 2 sinks"},
		{"matrix", "src,dst_0,dst_2\n0,0,1\n1,1,0\n2,1,0\n", "has a label and 2 rates in its rows"},
		{"matrix", "src,a,c,All\na,0,1,1\nc,2,0,2\nAll,2,1,3\n", "f.csv:4: is a row of totals"},
		{"matrix", "dst_rank,0,1,2\n0,0,1,1\n1,9,0,0\n2,9,0,0\n", "as if the rows were the sinks"},
		{"matrix", ",0,2\n0,0,1\n2,1,0\n", "labels for 2 sources and 2 sinks"},
		{"matrix", "src,0,1,2\n1,1,0,0\n2,1,0,0\n", "labels for 2 sources and 3 sinks"},
		{"matrix", ",1,2\n0,1,0\n1,0,1\n2,1,0\n", "labels for 3 sources and 2 sinks"},
		{"matrix", "src 0 1 2\ndst\n0 0 1 1\n1 9 0 0\n2 9 0 0\n", "as if the rows were the sinks"},
		{"matrix", "src→ dst↓,0,1,2\n0,0,1,1\n1,9,0,0\n2,9,0,0\n", "as if the rows were the sinks"},
		{"matrix", "↓dst →src,0,1,2\n0,0,1,1\n1,9,0,0\n2,9,0,0\n", "as if the rows were the sinks"},
		{"matrix", "dst\\src,0,1,2\n0,0,1,1\n1,9,0,0\n2,9,0,0\n", "as if the rows were the sinks"},
		{"matrix", "a,0,3\nb,1,0\nc,1,1\n", "has a label and 2 rates in its rows, but there are 3 sinks"},
		{"permutation", "00,01\n01,10\n", "f.csv:2: dst 10 may be in binary"},
		{"permutation", "0,1\n0,2\n", "f.csv:2: source 0 already sends to 1"},
		{"permutation", "0,1\n2,1\n", "f.csv:2: sink 1 already hears source 0"},
		{"permutation", "src,dst\n", "has no rows"},
	} {
		_, err := build(c[0]+" "+c[0]+"="+testnet.File(t, c[1]), testnet.Square(3))
		if !setting.IsBadInput(err) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestPermutationFromAFile(t *testing.T) {
	for text, want := range map[string]pattern.Table{"0,1\n1,2\n2,0\n": {1, 2, 0}, "dst,src\n0,2\n": {-1, -1, 0}} {
		if got := choose(t, "permutation permutation="+testnet.File(t, text), testnet.Square(3)).(pattern.Table); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func FuzzMatrix(f *testing.F) {
	for _, text := range matrixForms() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := build("matrix matrix="+testnet.File(t, text), testnet.Square(3))
		if err != nil {
			if !setting.IsBadInput(err) {
				t.Fatal(err)
			}
			return
		}
		if rates := p.(pattern.Uneven).SourceRates(); !(math.Abs(rates[0]+rates[1]+rates[2]-3) < 1e-9) {
			t.Errorf("the sources' rates are %v", rates)
		}
	})
}

func TestATornadoMovesOnAHypercube(t *testing.T) {
	cube := traffic.Ports{Sources: 8, Sinks: 8, Radices: []int{2, 2, 2}}
	for radix, want := range map[int]int{0: 4, 2: 1} {
		tornado, err := (&pattern.Settings{Pattern: "tornado", Radix: radix}).New(cube)
		if err != nil {
			t.Fatal(err)
		}
		if got := tornado.(pattern.Permutation)(1)[1]; int(got) != want {
			t.Errorf("with radix %d, port 1 sends to %d", radix, got)
		}
	}
}
