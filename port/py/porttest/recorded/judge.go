package recorded

// Question is what package porttest sends to `diffrun judge`, as a line of JSON.
type Question struct {
	// Suite is "" to ask only whether the recording still answers for the whole project.
	Suite string
	Case  Line
	// Reply is the port's line of the worker protocol, with the id 0, and Printed is its output.
	Reply, Printed []byte
	// Panic is what Go prints of a panic, if there was one in place of a reply.
	Panic string
}

// Verdict is the answer to a Question. If all is empty, the port matches.
type Verdict struct {
	// Failure shows the differences that no rule accepts, and Accepted holds the reasons of the rules for the others.
	Failure  string
	Accepted []string
}
