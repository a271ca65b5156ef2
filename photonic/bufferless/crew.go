package bufferless

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"dualnet/topology/hot"
)

// crew does a step for every share of a run, at once if that proves quicker. It may not: the steps
// last microseconds, and cores can be busy or far apart. No result depends on its choice.
//
// Its helpers watch for the next step instead of sleeping. The caller does any share that its
// helper has not begun in time.
type crew struct {
	shares []*share
	posts  []post // by share

	// The present stretch of the run:
	stretch  int
	together bool
	began    time.Time
	attempts int
	cost     [2]float64 // seconds an attempt in the latest stretch alone, and in the latest together

	helping bool
	helpers sync.WaitGroup
	_       [128]byte // keeps what helpers watch out of the cache lines above
	step    func(*share)
	round   atomic.Int64 // of the latest step done together
	ended   atomic.Bool
}

// post has the latest rounds for which a share's step was begun and finished. It fills a pair of cache lines.
type post struct {
	begun, finished atomic.Int64
	_               [112]byte
}

func newCrew(shares []*share) *crew {
	return &crew{shares: shares, posts: make([]post, len(shares)), together: true}
}

// resume begins a stretch.
func (c *crew) resume() { c.began, c.attempts = time.Now(), 0 }

// review counts a slot's attempts. After a stretch it takes the quicker way, and now and then tries the other.
func (c *crew) review(attempts int) {
	const attemptsInStretch, stretchesInTrial = 1 << 15, 32
	if c.attempts += attempts; c.attempts < attemptsInStretch {
		return
	}
	c.cost[hot.One(c.together)] = time.Since(c.began).Seconds() / float64(c.attempts)
	c.stretch++
	if c.together = (c.cost[1] < c.cost[0]) != (c.stretch%stretchesInTrial == 0); !c.together {
		c.dismiss()
	}
	c.resume()
}

// dismiss ends the helpers, until a step needs them again.
func (c *crew) dismiss() {
	c.ended.Store(true)
	c.helpers.Wait()
	c.ended.Store(false)
	c.helping = false
}

// do returns once a step has been done for every share.
func (c *crew) do(step func(*share)) {
	if !c.together {
		for _, s := range c.shares {
			step(s)
		}
		return
	}
	if !c.helping {
		c.helping = true
		for i := 1; i < len(c.shares); i++ {
			c.helpers.Go(func() { c.help(i) })
		}
	}
	c.step = step
	round := c.round.Add(1)
	for i := range c.shares {
		c.try(i, round)
	}
	for i := range c.shares {
		await(func() bool { return c.posts[i].finished.Load() == round })
	}
}

// try does a round's step for a share, unless another goroutine has begun it.
func (c *crew) try(i int, round int64) {
	if p := &c.posts[i]; p.begun.Load() < round && p.begun.CompareAndSwap(round-1, round) {
		c.step(c.shares[i])
		p.finished.Store(round)
	}
}

func (c *crew) help(i int) {
	for round := int64(0); !c.ended.Load(); c.try(i, round) {
		await(func() bool { return c.round.Load() > round || c.ended.Load() })
		round = c.round.Load()
	}
}

// await returns once a condition holds. The longer that takes, the less often it looks.
func await(condition func() bool) {
	const spins, yields, nap = 1 << 14, 1 << 12, 50 * time.Microsecond
	for looks := 0; !condition(); looks++ {
		if looks > spins+yields {
			time.Sleep(nap)
		} else if looks > spins {
			runtime.Gosched()
		}
	}
}
