//go:build unix

package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"dualnet/topology/random"
)

// scale is a size of side² ports, with the nearest sizes of the networks that cannot have that.
type scale struct {
	side                    int
	cuboid, dragonfly, dual string
	cycles                  int // cube-connected
}

func scales() []scale {
	return []scale{
		{8, "4x4x4", "p: 2", "p: 2, stages: 3", 64},
		{32, "10x10x10", "p: 4", "p: 2, stages: 5", 896},
		{64, "16x16x16", "p: 6, groups: 57", "p: 8, stages: 2", 4608},
	}
}

func (s scale) ports() int { return s.side * s.side }

// spell fills in a network's sizes, and writes the files that it needs into a folder.
func (s scale) spell(network, dir string) (string, error) {
	for word, write := range map[string]func(io.Writer){
		"EDGES": s.randomGraph(1), "DELAYS": s.randomGraph(3), "TABLE": s.meshTable, "ROUTES": s.meshRoutes,
	} {
		if !strings.Contains(network, word) {
			continue
		}
		path := filepath.Join(dir, fmt.Sprintf("%s%d.csv", strings.ToLower(word), s.ports()))
		if err := stream(path, false, write); err != nil {
			return "", err
		}
		network = strings.ReplaceAll(network, word, filepath.Base(path))
	}
	return strings.NewReplacer(
		"SIDE", strconv.Itoa(s.side), "PORTS", strconv.Itoa(s.ports()), "HALF", strconv.Itoa(s.ports()/2), "GROUPS", strconv.Itoa(s.ports()/16),
		"CUBOID", s.cuboid, "DRAGONFLY", s.dragonfly, "DUAL", s.dual, "CYCLES", strconv.Itoa(s.cycles),
	).Replace(network), nil
}

// randomGraph writes a ring with two random chords from each node, which has a mean degree of 6.
func (s scale) randomGraph(longestDelay int) func(io.Writer) {
	return func(w io.Writer) {
		draw, joined, n := random.New(1, "edges"), map[[2]int]bool{}, s.ports()
		fmt.Fprintln(w, "from,to,delay")
		for from := range n {
			for _, to := range []int{(from + 1) % n, draw.IntN(n), draw.IntN(n)} {
				if pair := [2]int{min(from, to), max(from, to)}; from != to && !joined[pair] {
					joined[pair] = true
					fmt.Fprintf(w, "%d,%d,%d\n", from, to, 1+draw.IntN(longestDelay))
				}
			}
		}
	}
}

// next returns a mesh router's neighbour on the way to another, by columns first.
func (s scale) next(at, dst int) int {
	switch {
	case at/s.side < dst/s.side:
		return at + s.side
	case at/s.side > dst/s.side:
		return at - s.side
	case at < dst:
		return at + 1
	}
	return at - 1
}

func (s scale) meshTable(w io.Writer) {
	fmt.Fprintln(w, "node,dst,next")
	for at := range s.ports() {
		for dst := range s.ports() {
			if at != dst {
				fmt.Fprintf(w, "%d,%d,%d\n", at, dst, s.next(at, dst))
			}
		}
	}
}

// meshRoutes writes the paths of the bit-complement permutation.
func (s scale) meshRoutes(w io.Writer) {
	fmt.Fprintln(w, "src,dst,path")
	for src := range s.ports() {
		dst := s.ports() - 1 - src
		fmt.Fprintf(w, "%d,%d,%d", src, dst, src)
		for at := src; at != dst; {
			at = s.next(at, dst)
			fmt.Fprintf(w, " %d", at)
		}
		fmt.Fprintln(w)
	}
}
