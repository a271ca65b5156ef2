// Package fast settles each attempt at its start, by placing its first flit among the claims that
// earlier and higher-ranked attempts have made. Its work does not depend on the length of a packet.
// Package tick defines what it must find.
package fast

import (
	"math/bits"

	"dualnet/photonic/internal/medium"
	"dualnet/sim"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
	"dualnet/topology/hot"
)

// New returns the fast medium of a network.
func New(config *medium.Config) medium.Medium {
	if layout, ok := dual.Of(config.Network); ok {
		return newCascade(config, layout)
	}
	return newClassic(config)
}

// cascade is the medium of a dual network. It takes all the attempts of a period through one
// column after another.
type cascade struct {
	batch
	claims
	config   *medium.Config
	guide    *medium.Guide
	period   int
	columns  []column
	anyCell  area          // in which a word is the place of its bit among all cells
	losses   *portLosses   // nil if they cannot serve, or are not wanted
	channels *portChannels // likewise
	screen   *screen       // likewise
	laps     int64

	// An attempt's word in a column comes from one of these:
	masks *maskPaths
	paths paths

	inputBits int // of a word
	passages  [256]passage
	used      []use

	// Scratch:
	sieve        sieve
	crowd        batch
	gathered     []uint64
	until        []int64
	queue, aside []int32
}

// batch is the attempts that start in one period.
type batch struct {
	attempts []retry.Attempt
	order    []int32
	words    []uint64   // by rank: what names its channel and its input in the present column
	ticks    []int32    // by rank: the tick number so far, or lost
	light    *sim.Light // nil unless optical loss is added column by column
}

const lost = -1

func (b *batch) attempt(rank int) *retry.Attempt {
	return hot.At(b.attempts, uint32(*hot.At(b.order, rank)))
}

// lose ends an attempt in a column.
func (b *batch) lose(column int, cause retry.Cause, rank int32) {
	setLoss(b.attempt(int(uint32(rank))), column, cause)
	*hot.At(b.ticks, uint32(rank)) = lost
}

// loseAll is lose for many attempts.
//
//go:noinline
func (b *batch) loseAll(column int, cause retry.Cause, ranks []int32) {
	order, attempts, ticks := b.order, b.attempts, b.ticks
	for _, rank := range ranks {
		setLoss(hot.At(attempts, uint32(*hot.At(order, uint32(rank)))), column, cause)
		*hot.At(ticks, uint32(rank)) = lost
	}
}

func setLoss(a *retry.Attempt, column int, cause retry.Cause) {
	a.Cause, a.Column, a.Hops = cause, uint16(column), int32(column+1)
}

// use is a channel for which an attempt contended.
type use struct {
	rank, column int32
	channel      int
}

func newCascade(config *medium.Config, layout *dual.Layout) *cascade {
	c := &cascade{
		claims: newClaims(), config: config, guide: medium.NewGuide(config), period: layout.Settings.Period,
		inputBits: bits.Len(uint(layout.Settings.P - 1)), anyCell: area{field: field{mask: 1<<64 - 1}},
	}
	if c.losses = newPortLosses(config, layout); c.losses == nil {
		c.light = config.Light
	}
	switch whole := config.Network.Faults == nil && config.Visit == nil; {
	case whole && c.light == nil && suitsMasks(layout, config):
		c.masks = newMaskPaths(layout)
		if config.Channels != nil {
			c.channels = newPortChannels(config.Channels, layout)
		}
	case whole && suitsDigits(layout):
		c.paths = newDigitPaths(layout)
	case config.Visit == nil:
		c.screen = newScreen(config, layout)
		c.paths = &routedPaths{config: config, guide: c.guide, layout: layout, screen: c.screen}
	default:
		c.paths = &routedPaths{config: config, guide: c.guide, layout: layout}
	}
	c.addColumns(layout)
	return c
}

func (*cascade) RunTo(int64) error { return nil }
func (c *cascade) Laps() int64     { return c.laps }

// Clears implements medium.Screener.
func (c *cascade) Clears(src, dst int) bool { return c.screen != nil && c.screen.clears(src, dst) }

func (c *cascade) Launch(now int64, attempts []retry.Attempt, order []int32, periods int32) error {
	if len(order) == 0 {
		return nil
	}
	c.guide.MoveTo(now)
	c.expire(now)
	c.begin(attempts, order)
	for i := range c.columns {
		c.cross(&c.columns[i])
	}
	if !c.config.Isolated {
		c.keep(now, periods)
	}
	if c.losses != nil {
		c.losses.add(attempts, order)
	}
	if c.channels != nil {
		c.channels.count(c.config, attempts, order)
	}
	for _, u := range c.used {
		if a := c.attempt(int(u.rank)); a.Cause == retry.Delivered || u.column < int32(a.Column) {
			c.config.Count(a, u.channel)
		}
	}
	c.used = c.used[:0]
	return nil
}

// begin takes the attempts to the first column.
func (c *cascade) begin(attempts []retry.Attempt, order []int32) {
	c.attempts, c.order = attempts, order
	c.words, c.ticks = hot.Resized(c.words, len(order)), hot.Resized(c.ticks, len(order))
	clear(c.ticks)
	// Lists are made at their greatest length, since pages that are never touched take no memory.
	c.columns[0].held, c.gathered = hot.Resized(c.columns[0].held, len(order)), hot.Resized(c.gathered, len(order))
	c.queue, c.aside = hot.Resized(c.queue, len(order)), hot.Resized(c.aside, len(order))
	if c.masks != nil {
		c.masks.fill(c.words, attempts, order)
	} else {
		c.paths.begin(&c.batch)
	}
}

// fillWords makes the attempts' words in a column from their passages. It also notes their optical
// loss and their channels, if those are wanted.
func (c *cascade) fillWords(col *column) {
	stage := col.Shape.Stage
	for rank := 0; rank < len(c.order); rank += len(c.passages) {
		passages := c.passages[:min(len(c.passages), len(c.order)-rank)]
		c.paths.pass(&c.batch, stage, rank, passages)
		words := c.words[rank:][:len(passages)]
		for i, p := range passages {
			words[i] = uint64(p.channel)<<(c.inputBits&63) | uint64(p.input)
		}
		if c.light != nil {
			losses := &c.light.Stages[stage]
			for i, p := range passages {
				c.attempt(rank + i).Loss += losses.Through(int(p.input), int(p.output), int(p.branch), 0)
			}
		}
		if c.config.Channels != nil {
			firstChannel := c.config.Channels.Number(col.First, 0)
			for i, p := range passages {
				c.used = append(c.used, use{int32(rank + i), int32(stage), firstChannel + p.channel})
			}
		}
	}
}
