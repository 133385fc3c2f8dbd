package cases

import "slices"

// WithoutCalls returns a loose copy of the script in which the model never calls some tools.
// It returns nil if the script has no such call, or cannot do without them.
func (s *Script) WithoutCalls(tools []string) *Script {
	c := s.clone()
	c.Expect = nil
	c.Loose = true
	for i := range c.Replies {
		r := &c.Replies[i]
		r.Calls = slices.DeleteFunc(r.Calls, func(call Call) bool { return slices.Contains(tools, call.Name) })
	}
	changed := false
	c.dropReplies(func(i int) bool {
		fewer := len(c.Replies[i].Calls) < len(s.Replies[i].Calls)
		changed = changed || fewer
		return fewer && len(c.Replies[i].Calls) == 0
	})
	if !changed || c.Validate() != nil {
		return nil
	}
	return c
}
