package recorded

// Question is what package porttest sends to `diffrun judge`, as a line of JSON.
type Question struct {
	Suite string
	Case  Line
	// Reply is the port's answer, in the form of the recorded one.
	Reply []byte
}

// Verdict is the answer to a Question. If all is empty, the port matches.
type Verdict struct {
	// Failure shows the differences that no rule accepts, and Accepted holds the reasons of the rules for the others.
	Failure  string
	Accepted []string
	// NotRun says why nothing was compared.
	NotRun string
}
