package store

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"

	"dualnet/experiments/study"
	"dualnet/sim"
)

// appendRecord appends the JSON of a [pointRecord]. A simulation leaves none of encoding/json's tables
// in the cache, so that it would take three times as long. A test sees to it that no field is missing.
func appendRecord(text []byte, p *study.Point) ([]byte, error) {
	o, r := &object{text: append(text, '{')}, &p.Result
	o.number("load", p.Load)
	optional(o, "power", p.Power, p.Power != nil)
	o.open("result")
	o.word("status", string(r.Status))
	optional(o, "reason", &r.Reason, r.Reason != "")
	o.integer("warmup_ticks", r.WarmupTicks)
	o.integer("measure_ticks", r.MeasureTicks)
	o.number("offered", r.Offered)
	o.number("accepted", r.Accepted)
	o.number("accepted_ci95", r.AcceptedCI95)
	o.number("fairness", r.Fairness)
	o.latency(r.Latency)
	o.integer("delivered", r.Delivered)
	o.integer("given_up", r.GivenUp)
	o.integer("unreachable", r.Unreachable)
	o.number("hops_mean", r.HopsMean)
	o.number("attempts_mean", r.AttemptsMean)
	o.number("loss_mean_db", r.LossMeanDB)
	o.number("loss_max_db", r.LossMaxDB)
	o.integer("completion", r.Completion)
	optional(o, "transactions", r.Transactions, r.Transactions != nil)
	o.counters(&r.Counters)
	optional(o, "deadlock", &r.Deadlock, len(r.Deadlock) > 0)
	o.work(&r.Work)
	o.close()
	o.close()
	return o.text, o.err
}

func (o *object) latency(l *sim.Latency) {
	if l == nil {
		return
	}
	o.open("latency")
	o.number("mean", l.Mean)
	o.number("ci95", l.CI95)
	o.integer("p50", l.P50)
	o.integer("p99", l.P99)
	o.integer("max", l.Max)
	o.number("source_wait", l.SourceWait)
	o.number("network", l.Network)
	o.integer("packets", l.Packets)
	o.close()
}

func (o *object) work(w *sim.Work) {
	o.open("work")
	o.integer("ticks", w.Ticks)
	o.integer("packets", w.Packets)
	o.integer("attempts", w.Attempts)
	o.integer("flit_hops", w.FlitHops)
	o.integer("flits", w.Flits)
	o.integer("created", w.Created)
	o.integer("in_flight", w.InFlight)
	o.integer("queued", w.Queued)
	o.integer("dropped", w.Dropped)
	o.counters(&w.Counters)
	o.close()
}

func (o *object) counters(c *sim.Counters) {
	o.open("counters")
	o.integer("resends", c.Resends)
	o.integer("resent_flits", c.ResentFlits)
	o.integer("lost_passes", c.LostPasses)
	o.integer("laps", c.Laps)
	o.integer("deflections", c.Deflections)
	o.integer("combined", c.Combined)
	o.integer("computed", c.Computed)
	o.integer("link_flits", c.LinkFlits)
	if len(c.Losses) > 0 {
		o.key("losses")
		o.text = append(o.text, '[')
		for _, loss := range c.Losses {
			o.text = append(o.text, '{')
			o.integer("stage", int64(loss.Stage))
			o.integer("layer", int64(loss.Layer))
			o.word("cause", loss.Cause)
			o.integer("count", loss.Count)
			o.text = append(o.text, "},"...)
		}
		o.text[len(o.text)-1] = ']'
	}
	o.close()
}

// object writes JSON, and leaves out numbers that are 0.
type object struct {
	text []byte
	err  error
}

func (o *object) key(name string) {
	if o.text[len(o.text)-1] != '{' {
		o.text = append(o.text, ',')
	}
	o.text = append(append(append(o.text, '"'), name...), '"', ':')
}

func (o *object) open(name string) {
	o.key(name)
	o.text = append(o.text, '{')
}

func (o *object) close() { o.text = append(o.text, '}') }

// word writes text that needs no escapes.
func (o *object) word(name, word string) {
	o.key(name)
	o.text = append(append(append(o.text, '"'), word...), '"')
}

func (o *object) integer(name string, n int64) {
	if n != 0 {
		o.key(name)
		o.text = strconv.AppendInt(o.text, n, 10)
	}
}

func (o *object) number(name string, x float64) {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		o.err = &json.UnsupportedValueError{Str: name}
	} else if math.Float64bits(x) != 0 {
		o.key(name)
		o.text = strconv.AppendFloat(o.text, x, 'g', -1, 64)
	}
}

// optional writes a rare value by its tags.
func optional[T any](o *object, name string, value *T, given bool) {
	if given {
		text, err := json.Marshal(value)
		o.key(name)
		o.text, o.err = append(o.text, text...), cmp.Or(o.err, err)
	}
}
