// Package fast settles each attempt at its start, by placing its first flit among the claims that
// earlier and higher-ranked attempts have made. Its work does not depend on the length of a packet.
// Package tick defines what it must find.
package fast

import (
	"math/bits"

	"dualnet/photonic/internal/medium"
	"dualnet/sim"
	"dualnet/sim/hot"
	"dualnet/sim/retry"
	"dualnet/topology/dual"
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
	ring
	config   *medium.Config
	guide    *medium.Guide
	period   int
	columns  []column
	tree     *tree         // nil if it cannot serve
	losses   *portLosses   // nil if they cannot serve, or are not wanted
	channels *portChannels // likewise
	laps     int64

	// An attempt's word in a column comes from one of these:
	masks *maskPaths
	paths paths

	inputBits int // of a word that is made from a passage
	passages  [256]passage
	used      []use

	// Scratch lists:
	marks          []hot.Word
	crowd, blocked []int32
}

// batch is the attempts that start in one period.
type batch struct {
	attempts []retry.Attempt
	order    []int32
	ticks    []int32 // by rank: the tick number so far, or lost
	losers   []int32 // the ranks of those lost
	now      int64
	light    *sim.Light // nil unless optical loss is added column by column
}

const lost = -1

func (b *batch) attempt(rank int) *retry.Attempt { return &b.attempts[b.order[rank]] }

// lose ends some attempts in a column, or before the first if that is −1.
func (b *batch) lose(column int, cause retry.Cause, ranks ...int32) {
	attempts, order, ticks := b.attempts, b.order, b.ticks[:len(b.order)]
	for _, rank := range ranks {
		endAt(&attempts[order[rank]], column, cause)
		ticks[rank] = lost
	}
	b.losers = append(b.losers, ranks...)
}

func endAt(a *retry.Attempt, column int, cause retry.Cause) {
	a.Cause, a.Column, a.Hops = cause, uint16(max(0, column)), int32(column+1)
}

// use is a channel for which an attempt contended.
type use struct {
	rank, column int32
	channel      int
}

func newCascade(config *medium.Config, layout *dual.Layout) *cascade {
	c := &cascade{
		config: config, guide: medium.NewGuide(config), period: layout.Settings.Period,
		inputBits: bits.Len(uint(layout.Settings.P - 1)),
	}
	flitsInGroup := layout.HeaderFlits() / layout.Demultiplexers()
	for i := range layout.Columns {
		col := &layout.Columns[i]
		inputs := uint64(1)<<c.inputBits - 1
		c.columns = append(c.columns, column{Column: col, lead: int64(col.Steered * flitsInGroup), channelMask: ^inputs, inputMask: inputs})
	}
	if c.losses = newPortLosses(config, layout); c.losses == nil {
		c.light = config.Light
	}
	switch whole := config.Network.Faults == nil && config.Visit == nil; {
	case whole && c.light == nil && suitsMasks(layout):
		c.masks = newMaskPaths(layout, c.columns)
		if config.Isolated {
			c.tree = newTree(layout, c.columns)
		}
		if config.Channels != nil {
			c.channels = newPortChannels(config.Channels, layout)
		}
	case whole && suitsDigits(layout):
		c.paths = newDigitPaths(layout)
	case config.Visit == nil:
		c.paths = &routedPaths{config: config, guide: c.guide, layout: layout, screen: NewScreen(config.Network)}
	default:
		c.paths = &routedPaths{config: config, guide: c.guide, layout: layout}
	}
	return c
}

func (*cascade) RunTo(int64) error { return nil }
func (c *cascade) Laps() int64     { return c.laps }

func (c *cascade) Launch(now int64, attempts []retry.Attempt, order []int32) error {
	c.guide.MoveTo(now)
	c.attempts, c.order, c.now, c.ticks = attempts, order, now, hot.Resized(c.ticks, len(order))
	clear(c.ticks)
	c.losers = c.losers[:0]
	c.makeRoom()
	c.begin()
	for i := range c.columns {
		if c.tree != nil && i == len(c.columns)-len(c.tree.columns) && c.mergeTree() {
			break
		}
		c.cross(&c.columns[i])
	}
	if c.losses != nil {
		c.losses.add(attempts, order)
	}
	if !c.config.Isolated {
		c.abort()
		c.first += uint32(len(order))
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

// abort ends the claims of this period's lost attempts early, if that is wanted.
func (c *cascade) abort() {
	if c.config.Abort == 0 {
		return
	}
	for _, rank := range c.losers {
		c.untils[c.place(int(rank))] = c.now + int64(c.attempt(int(rank)).Sent(c.config.Abort))
	}
}

func (c *cascade) cross(col *column) {
	if c.config.Isolated {
		c.forgetAll()
	}
	if c.masks == nil {
		c.fillWords(col)
	}
	if col.Element == dual.Multiplexer {
		c.multiplex(col)
	} else {
		c.switchAll(col)
	}
}

// begin takes the attempts to the first column.
func (c *cascade) begin() {
	for rank, words := range c.rows(&c.columns[0]) {
		if c.masks != nil {
			c.masks.fill(words, c.attempts, c.order[rank:])
		}
		if c.untils != nil {
			c.setUntils(c.order[rank:][:len(words)], c.untils[c.place(rank):])
		}
	}
	if c.masks == nil {
		c.paths.begin(&c.batch)
	}
}

func (c *cascade) setUntils(order []int32, untils []int64) {
	attempts, now := c.attempts, c.now
	untils = untils[:len(order)]
	for n, i := range order {
		untils[n] = now + int64(attempts[i].Periods)
	}
}

// fillWords makes the attempts' words in a column from their passages. It also notes their optical
// loss and their channels, if those are wanted.
func (c *cascade) fillWords(col *column) {
	words, last, stage := col.words, len(col.words)-1, col.Shape.Stage
	for rank := 0; rank < len(c.order); rank += len(c.passages) {
		passages, first := c.passages[:min(len(c.passages), len(c.order)-rank)], int(c.first)+rank
		c.paths.pass(&c.batch, stage, rank, passages)
		for i, p := range passages {
			words[(first+i)&last] = uint64(p.channel)<<(c.inputBits&63) | uint64(p.input)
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
