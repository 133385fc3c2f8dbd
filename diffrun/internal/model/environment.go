package model

// Environment returns the variables that point the vendors' clients at a server, with a dummy key for each. Other
// clients, such as go-openai, read no variable and must be given the URL.
func Environment(url string) map[string]string {
	const key = "diffrun-dummy-key"
	return map[string]string{
		"OPENAI_BASE_URL":        url + "/v1",
		"OPENAI_API_BASE":        url + "/v1", // openai before 1.0, LangChain and LiteLLM
		"OPENAI_API_KEY":         key,
		"ANTHROPIC_BASE_URL":     url,
		"ANTHROPIC_API_KEY":      key,
		"GOOGLE_GEMINI_BASE_URL": url,
		"GEMINI_API_KEY":         key,
		"OLLAMA_HOST":            url,
	}
}
