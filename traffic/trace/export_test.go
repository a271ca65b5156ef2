package trace

import "dualnet/traffic"

// Shelve sets the bytes that a run takes before it reads waiting packets from their file.
func (p *Plan) Shelve(bytes int) { p.memory = bytes }

// UnluckyCSV is CSV with a first seed that gives every name the same hash.
func UnluckyCSV(path string, ports traffic.Ports, defaultFlits int, dependencies bool) (*Plan, error) {
	unlucky := newNaming()
	unlucky.kept = 0
	return checkCSV(path, csvFormat{ports: ports, defaultFlits: defaultFlits, dependencies: dependencies, naming: unlucky})
}
