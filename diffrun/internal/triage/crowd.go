package triage

import (
	"iter"
	"slices"
)

// A crowd runs tasks by turns, so that they can share their round trips to a process.
// A round trip costs as much as ten small calls, and an experiment must wait for the one before it.
// Only one task runs at a time, and in an order that depends on the tasks alone.
type crowd struct {
	members []*member
	running *member // nil unless a task is running
}

// A member is a task that has not ended.
type member struct {
	resume func() (*errand, bool)
	park   func(*errand) bool
	errand *errand // nil if it can go on
}

// An errand is what a parked task waits for.
type errand struct {
	kind    any
	in, out any
	// serve fills in out for some errands of this kind.
	serve func([]*errand)
}

// add starts a task at the next turn. A running task may call it.
func (c *crowd) add(task func()) {
	m := &member{}
	m.resume, _ = iter.Pull(func(yield func(*errand) bool) { // It needs no stop, as it is run to its end.
		m.park = yield
		task()
	})
	c.members = append(c.members, m)
}

// run returns when all the tasks have ended.
func (c *crowd) run() {
	for len(c.members) > 0 {
		i := slices.IndexFunc(c.members, func(m *member) bool { return m.errand == nil })
		if i < 0 {
			c.serveLongestLine()
			continue
		}
		m := c.members[i]
		c.running = m
		m.errand, _ = m.resume()
		c.running = nil
		if m.errand == nil {
			c.members = slices.Delete(c.members, i, i+1)
		}
	}
}

// serveLongestLine does the errands of the commonest kind. The other lines grow meanwhile.
func (c *crowd) serveLongestLine() {
	lines := map[any][]*errand{}
	var longest []*errand
	for _, m := range c.members {
		kind := m.errand.kind
		lines[kind] = append(lines[kind], m.errand)
		if len(lines[kind]) > len(longest) {
			longest = lines[kind]
		}
	}
	longest[0].serve(longest)
	for _, m := range c.members {
		if slices.Contains(longest, m.errand) {
			m.errand = nil
		}
	}
}

// together returns what all gives for one input. It is called once for the tasks that wait with an equal kind,
// and must return one result for each input.
func together[In, Out any](c *crowd, kind any, in In, all func([]In) []Out) Out {
	if c.running == nil {
		return all([]In{in})[0]
	}
	own := &errand{kind: kind, in: in, serve: func(errands []*errand) {
		ins := make([]In, len(errands))
		for i, e := range errands {
			ins[i] = e.in.(In)
		}
		for i, out := range all(ins) {
			errands[i].out = out
		}
	}}
	c.running.park(own)
	return own.out.(Out)
}
