package llm

import "slices"

// OrderCandidates gives each model once: the preferred one, the fallbacks that the server lists, then the others.
// Those that failed recently come last.
func OrderCandidates(preferred string, fallbacks, known, failed []string) []string {
	listed, unlisted := partition(fallbacks, known)
	var models []string
	for _, model := range slices.Concat([]string{preferred}, listed, unlisted) {
		if !slices.Contains(models, model) {
			models = append(models, model)
		}
	}
	last, first := partition(models, failed)
	return append(first, last...)
}

func partition(models, set []string) (in, out []string) {
	for _, model := range models {
		if slices.Contains(set, model) {
			in = append(in, model)
		} else {
			out = append(out, model)
		}
	}
	return in, out
}
