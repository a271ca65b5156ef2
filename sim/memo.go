package sim

import "sync"

// Memo keeps what is slow to work out. Its zero value is ready, and it is safe for concurrent use.
type Memo struct{ values sync.Map }

// Recall computes a key's value once for each memo, or each time if that is nil. Each use should
// have a type of key of its own.
func Recall[Key comparable, Value any](m *Memo, key Key, compute func() Value) Value {
	if m == nil {
		return compute()
	}
	once, _ := m.values.LoadOrStore(key, sync.OnceValue(compute))
	return once.(func() Value)()
}
