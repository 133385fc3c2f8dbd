package gen

// world is what a conversation has set up so far.
type world struct{}

var worldNames = map[string]func(*source) string{}

func newWorld(*source) *world { return &world{} }

func pooled(_ string, inner spec) spec { return inner }

func argumentsOf(string) spec { return nullSpec }
