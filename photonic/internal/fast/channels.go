package fast

import (
	"dualnet/photonic/internal/medium"
	"dualnet/sim/hot"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
)

// portChannels numbers the channels on the paths of a whole network on the digraph. As with
// portLosses, each number is the sum of a part for each end.
type portChannels struct {
	columns          int
	bySource, bySink []int32 // by port, and then column
}

func newPortChannels(channels *medium.Channels, layout *dual.Layout) *portChannels {
	static := newDigitPaths(layout)
	p := &portChannels{columns: len(layout.Columns)}
	for port := range layout.Ports {
		for column, channel := range static.channels(port, 0) {
			p.bySource = append(p.bySource, int32(channels.Number(layout.Columns[column].First, 0)+channel))
		}
		for _, channel := range static.channels(0, port) { // from port 0 to port 0, all are 0
			p.bySink = append(p.bySink, int32(channel))
		}
	}
	return p
}

// count adds the flits of some settled attempts to the channels that they passed.
func (p *portChannels) count(config *medium.Config, attempts []retry.Attempt, order []int32) {
	counts := config.Channels.Flits
	for _, i := range order {
		a := &attempts[i]
		flits, passed := config.FlitsSent(a), int(a.Column)+p.columns*hot.One(a.Cause == retry.Delivered)
		bySource, bySink := p.bySource[a.Src*p.columns:][:p.columns], p.bySink[a.Dst*p.columns:][:p.columns]
		for column, part := range bySource {
			counts[part+bySink[column]] += flits * int64(hot.One(column < passed))
		}
	}
}
