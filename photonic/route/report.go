package route

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"dualnet/photonic/bufferless"
	"dualnet/topology"
	"dualnet/topology/fault"
)

// MostPaths is the longest list whose paths a report shows.
const MostPaths = 1 << 16

// Report is what became of some flows.
type Report struct {
	Flows    []bufferless.Flow
	Outcomes []bufferless.Outcome
	Paths    map[int][]int // the routers that each source's flow reached; nil past MostPaths flows

	wiring topology.Wiring // for its routers' names
}

// Send sends each flow once, as bufferless.Send does.
func Send(network *topology.Network, flows []bufferless.Flow, options bufferless.Options) (*Report, error) {
	r := &Report{Flows: flows, wiring: network.Wiring}
	if len(flows) <= MostPaths {
		r.Paths = map[int][]int{}
		options.Visit = func(src, router int) { r.Paths[src] = append(r.Paths[src], router) }
	}
	var err error
	r.Outcomes, err = bufferless.Send(network, flows, options)
	return r, err
}

// WriteJSON writes an array with one flow to a line. A flow has its tick if it was delivered, and
// its stage if it was lost in a switch.
func (r *Report) WriteJSON(w io.Writer) error {
	out := bufio.NewWriter(w)
	_ = out.WriteByte('[') // Flush returns the first error
	for i, f := range r.Flows {
		line, o := out.AvailableBuffer(), r.Outcomes[i]
		if i > 0 {
			line = append(line, ',')
		}
		line = appendNumber(line, "\n  {\"src\": ", f.Src)
		line = appendNumber(line, `, "dst": `, f.Dst)
		line = appendNumber(line, `, "start": `, int(f.Start))
		line = appendNumber(line, `, "flits": `, int(max(1, f.Flits)))
		line = append(append(append(line, `, "outcome": "`...), o.Cause.String()...), '"')
		if o.Delivered() {
			line = appendNumber(line, `, "tick": `, int(o.Tick))
		} else if o.Stage > 0 {
			line = appendNumber(line, `, "stage": `, int(o.Stage))
		}
		_, _ = out.Write(append(line, '}'))
	}
	fmt.Fprintln(out, "\n]")
	return out.Flush()
}

func appendNumber(line []byte, before string, n int) []byte {
	return strconv.AppendInt(append(line, before...), int64(n), 10)
}

// WriteText writes a table of the flows, and a summary.
func (r *Report) WriteText(w io.Writer) error {
	out := bufio.NewWriter(w)
	port := len("src")
	for _, f := range r.Flows {
		port = max(port, len(strconv.Itoa(max(f.Src, f.Dst))))
	}
	row := func(src, dst, start, flits, outcome, path string) {
		line := fmt.Sprintf("%*s  %*s  %5s  %5s  %-22s  %s", port, src, port, dst, start, flits, outcome, path)
		fmt.Fprintln(out, strings.TrimRight(line, " "))
	}
	if r.Paths != nil {
		row("src", "dst", "start", "flits", "outcome", "routers reached")
	} else {
		row("src", "dst", "start", "flits", "outcome", "")
	}
	for i, f := range r.Flows {
		var path []string
		for _, router := range r.Paths[f.Src] {
			path = append(path, fault.RouterName(r.wiring, router))
		}
		row(strconv.Itoa(f.Src), strconv.Itoa(f.Dst), strconv.Itoa(int(f.Start)), strconv.Itoa(int(max(1, f.Flits))),
			describe(r.Outcomes[i]), strings.Join(path, " → "))
	}
	fmt.Fprintf(out, "\n%s\n", Summary(r.Outcomes))
	return out.Flush()
}

func describe(o bufferless.Outcome) string {
	switch {
	case o.Delivered():
		return "delivered on tick " + strconv.Itoa(int(o.Tick))
	case o.Stage > 0:
		return fmt.Sprintf("%v in stage %d", o.Cause, o.Stage)
	case o.Layer > 0:
		return fmt.Sprintf("%v in layer %d", o.Cause, o.Layer)
	}
	return o.Cause.String()
}

// Summary returns a line such as "2 of 3 delivered; lost: 1 overrun".
func Summary(outcomes []bufferless.Outcome) string {
	var counts [bufferless.Unreachable + 1]int
	for _, o := range outcomes {
		counts[o.Cause]++
	}
	text, separator := fmt.Sprintf("%d of %d delivered", counts[bufferless.Delivered], len(outcomes)), "; lost: "
	for cause := bufferless.Delivered + 1; cause <= bufferless.Unreachable; cause++ {
		if counts[cause] > 0 {
			text += fmt.Sprintf("%s%d %v", separator, counts[cause], cause)
			separator = ", "
		}
	}
	return text
}
