package sim

// Status says how far a result can be trusted.
type Status string

// The statuses of a point.
const (
	OK          Status = "ok"
	Saturated   Status = "saturated"   // the sources' backlog keeps growing
	Unconverged Status = "unconverged" // the run ended before it reached the precision asked for
	Deadlocked  Status = "deadlock"
	Failed      Status = "failed"
)

// Result is one measured point. Rates are in flits per source per tick, and times in ticks.
// Unless a field says otherwise, it covers the measured window. Its JSON form is stored.
type Result struct {
	Status Status `json:"status"`
	Reason string `json:"reason,omitempty"`

	WarmupTicks  int64 `json:"warmup_ticks"`
	MeasureTicks int64 `json:"measure_ticks"`

	Offered      float64 `json:"offered"`
	Accepted     float64 `json:"accepted"`
	AcceptedCI95 float64 `json:"accepted_ci95"`  // half-width
	Lost         float64 `json:"lost,omitempty"` // the rate of flits that are given up or have no route
	// Fairness is Jain's index of the sources' accepted over offered flits or, in an endless closed loop, of their round trips.
	Fairness float64 `json:"fairness"`

	// Latency is nil where there is no steady state.
	Latency *Latency `json:"latency,omitempty"`

	// These cover the packets that arrived or were dropped in the window.
	Delivered    int64   `json:"delivered"`
	GivenUp      int64   `json:"given_up"`
	Unreachable  int64   `json:"unreachable"`
	HopsMean     float64 `json:"hops_mean"`
	FlitHopsMean float64 `json:"flit_hops_mean,omitempty"` // over flits, not packets
	AttemptsMean float64 `json:"attempts_mean"`            // of the delivered and the given up
	Attempts     []Count `json:"attempts,omitempty"`
	LossMeanDB   float64 `json:"loss_mean_db,omitempty"`
	LossMaxDB    float64 `json:"loss_max_db,omitempty"`
	LossP99DB    float64 `json:"loss_p99_db,omitempty"` // to 0.1 dB

	// Completion is the tick at which a finite workload's last packet arrived.
	Completion int64 `json:"completion,omitempty"`
	// Transactions is nil unless the workload has them and there is a steady state.
	Transactions *Transactions `json:"transactions,omitempty"`

	// Sources is nil past DetailLimit sources, and ChannelLoads past DetailLimit channels.
	Sources []SourceResult `json:"sources,omitempty"`
	// ChannelLoads is the flits a tick on each router output, in order of router and then output.
	ChannelLoads []float32 `json:"channel_loads,omitempty"`
	Counters     Counters  `json:"counters"`
	Deadlock     []Wait    `json:"deadlock,omitempty"`

	Work Work `json:"work"`
}

// DetailLimit is the most sources, and the most channels, that a Result lists one by one.
const DetailLimit = 1 << 15

// Latency describes the packets created in the window, each followed until it arrived.
type Latency struct {
	Mean       float64 `json:"mean"`
	CI95       float64 `json:"ci95"` // half-width; 0 for a finite workload, which is measured whole
	P50        int64   `json:"p50"`
	P99        int64   `json:"p99"`
	Max        int64   `json:"max"`
	SourceWait float64 `json:"source_wait"` // mean before the first attempt starts
	Network    float64 `json:"network"`     // the rest of Mean
	Packets    int64   `json:"packets"`
	Histogram  []Count `json:"histogram"`
}

// Count is one bar of a histogram: so many values from From to To, both included.
type Count struct {
	From  int64 `json:"from"`
	To    int64 `json:"to"`
	Count int64 `json:"count"`
}

// Transactions describes whole messages, round trips or multicasts, as traffic.Profile.Transaction names them.
type Transactions struct {
	Count       int64   `json:"count"`
	LatencyMean float64 `json:"latency_mean"`
	OutOfOrder  float64 `json:"out_of_order"` // share of packets that overtook one of their message
}

// SourceResult is one source's share of a Result.
type SourceResult struct {
	Offered     float32 `json:"offered"`
	Accepted    float32 `json:"accepted"`
	LatencyMean float32 `json:"latency_mean,omitempty"` // 0 if there is none
}

// Work covers the whole run, warm-up included. Created = Packets + InFlight + Queued + Dropped,
// or the run fails.
type Work struct {
	Ticks    int64 `json:"ticks"`
	Packets  int64 `json:"packets"` // delivered
	Attempts int64 `json:"attempts"`
	FlitHops int64 `json:"flit_hops"` // delivered flits times routers passed
	Flits    int64 `json:"flits"`     // delivered

	Created  int64 `json:"created"`
	InFlight int64 `json:"in_flight"`
	Queued   int64 `json:"queued"`
	Dropped  int64 `json:"dropped"` // given up or unreachable

	Counters Counters `json:"counters"`
}

// Saturation is a curve's saturation load: the highest at which the backlog does not keep growing.
type Saturation struct {
	Load float64 `json:"load"` // the best estimate
	Low  float64 `json:"low"`  // the highest load known to be carried
	High float64 `json:"high"` // the lowest load seen to saturate; equal to Low if no load does
	// Collapsed is what the network accepts at High, if that is less than Low; else 0. Any higher load may be carried
	// for long and then jam the network for good.
	Collapsed float64 `json:"collapsed,omitempty"`
	// Halt is nil unless a run of the search deadlocked or failed.
	Halt *Halt `json:"halt,omitempty"`
}

// Halt is about the lowest load at which a search's run could not go on, with that run's result.
type Halt struct {
	Load   float64 `json:"load"`
	Result Result  `json:"result"`
}
