package sim

// PerDecibel is the units of loss in one dB.
const PerDecibel = 1000

// lossStep is those in one bucket of a histogram.
const lossStep = 100

// Light tells an all-optical engine what a signal loses on its way, in thousandths of a dB.
// A path's loss is Fixed, plus Source, plus what it meets in each router.
type Light struct {
	Fixed  int32
	Source []int32      // by the branch that leaves the source
	Stages []LightStage // by the router's Shape.Stage
	// Corruption returns the chance that a packet arrives with a wrong bit, which makes its
	// attempt a lost one. It is nil without bit errors.
	Corruption func(loss, flits int32) float64
}

// LightStage is the loss in the routers of one stage and on the links that leave them.
type LightStage struct {
	In     []int32 // by input
	Out    []int32 // by output
	Branch []int32 // by the output's branch
	// Straight is added when input and output have the same number: the bar state of a 2×2
	// element. It may be negative.
	Straight int32
	Lap      int32 // for each trip through a delay line
}

// Through returns the loss from a router's input to the far end of a link that leaves it.
func (s *LightStage) Through(input, output, branch, laps int) int32 {
	loss := s.In[input] + s.Out[output] + s.Branch[branch] + int32(laps)*s.Lap
	if input == output {
		loss += s.Straight
	}
	return loss
}
