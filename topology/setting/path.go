package setting

import "path/filepath"

// Absolute is filepath.Abs as the system sees it: the way up from a linked folder begins at the link's target.
func Absolute(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	here, err := filepath.Abs(".")
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}
