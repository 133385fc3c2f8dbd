package toolreg

// StarterRegistry gives the tools that tai tool init declares. None of them needs to be installed.
func StarterRegistry() Registry {
	const modelith = "install modelith from github.com/stacklok/modelith"
	return Registry{[]*Tool{{
		ID:         "modelith-lint",
		Run:        "modelith lint --format json",
		Verifies:   "every reference in the domain model resolves",
		Result:     "json",
		RepairHint: modelith,
	}, {
		ID:         "modelith-render-check",
		Run:        "modelith render --check",
		Verifies:   "the rendered Markdown agrees with the model's YAML",
		RepairHint: modelith,
	}, {
		ID:         "skillsaw-eval",
		Run:        "skillsaw eval --json",
		Verifies:   "a skill meets the nine-part rubric",
		Result:     "json",
		RepairHint: "install skillsaw from github.com/StevenACoffman/skillsaw",
	}, {
		ID:         "exegesis-verify",
		Run:        "exegesis verify",
		Verifies:   "distilled skills are valid and can be traced to their sources",
		RepairHint: "install exegesis from github.com/StevenACoffman/exegesis",
	}}}
}
