// Command twin is a port of agent.py with faults to choose from: twin FAULT,FAULT PROMPT.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

const limit = 40

var tools = map[string][]string{
	"edit_file": {"new", "old", "path"}, "list_files": {}, "read_file": {"path"}, "write_file": {"content", "path"},
}

type object = map[string]any

func fault(name string) bool { return slices.Contains(strings.Split(os.Args[1], ","), name) }

func schemas() (out []object) {
	for _, name := range slices.Sorted(maps.Keys(tools)) {
		properties := object{}
		for _, key := range tools[name] {
			properties[key] = object{"type": "string"}
		}
		parameters := object{"type": "object", "properties": properties, "required": tools[name]}
		out = append(out, object{"type": "function", "function": object{"name": name, "parameters": parameters}})
	}
	if fault("tool-order") { // As from a map, but with less chance of the same order twice.
		rand.Shuffle(len(out), func(i, j int) { out[i], out[j] = out[j], out[i] })
	}
	return out
}

func call(name, arguments string) string {
	var given object
	if json.Unmarshal([]byte(arguments), &given) != nil || given == nil || tools[name] == nil {
		return "error"
	}
	args := map[string]string{}
	for _, key := range tools[name] {
		value, ok := given[key].(string)
		if !ok && !(key == "content" && fault("no-content")) {
			return "error"
		}
		args[key] = value
	}
	switch name {
	case "list_files":
		return list()
	case "write_file":
		return write(args["path"], args["content"], "written")
	}
	data, err := os.ReadFile(args["path"])
	switch text := string(data); {
	case err != nil || !utf8.Valid(data):
		return "error"
	case name == "edit_file" && fault("crlf"):
		text = strings.ReplaceAll(text, "\r\n", "\n")
		fallthrough
	case name == "edit_file":
		return write(args["path"], strings.Replace(text, args["old"], args["new"], 1), "edited")
	case fault("cut-bytes"):
		return text[:min(limit, len(text))]
	default:
		return fmt.Sprintf("%.*s", limit, text)
	}
}

func list() string {
	entries, _ := os.ReadDir(".")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if fault("list-order") {
		slices.SortFunc(names, func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) })
	}
	return strings.Join(names, "\n")
}

func write(path, text, done string) string {
	if os.WriteFile(path, []byte(text), 0o666) != nil {
		return "error"
	}
	return done
}

type message struct {
	Content string
	Calls   []object `json:"tool_calls"`
}

// ask returns the model's reply, or else the exit code.
func ask(request object) (message, int) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if fault("spacing") {
		encoder.SetIndent("", " ")
	}
	_ = encoder.Encode(request)
	body.Truncate(body.Len() - 1)
	response, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", &body)
	if err != nil {
		return message{}, 1
	}
	defer response.Body.Close()
	var reply struct{ Choices []struct{ Message message } }
	switch {
	case response.StatusCode == 500 && fault("exit-code"):
		return message{}, 2
	case response.StatusCode != 200 || json.NewDecoder(response.Body).Decode(&reply) != nil || len(reply.Choices) == 0:
		return message{}, 1
	}
	return reply.Choices[0].Message, 0
}

func main() {
	messages := []object{{"role": "user", "content": os.Args[2]}}
	sent := schemas()
	for {
		reply, code := ask(object{"model": "m", "tools": sent, "messages": messages})
		if code != 0 {
			os.Exit(code)
		}
		if len(reply.Calls) == 0 {
			fmt.Println(reply.Content)
			return
		}
		messages = append(messages, object{"role": "assistant", "tool_calls": reply.Calls})
		for _, asked := range reply.Calls {
			function := asked["function"].(object)
			arguments := function["arguments"].(string)
			result := call(function["name"].(string), arguments)
			messages = append(messages, object{"role": "tool", "tool_call_id": asked["id"], "content": result})
			if arguments == "{}" && fault("empty-arguments") {
				delete(function, "arguments")
			}
			var parsed any
			if fault("respelled-arguments") && json.Unmarshal([]byte(arguments), &parsed) == nil {
				again, _ := json.Marshal(parsed)
				function["arguments"] = string(again)
			}
		}
	}
}
