package llm

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/py"
	"taidiff/port/py/urlparse"
)

const (
	defaultBaseURL = "https://api.openai.com/v1"
	defaultModel   = "gpt-6-luna"
	defaultTimeout = 600
)

var (
	// baseURLForm captures the origin, its port, and the path with the query.
	baseURLForm = regexp.MustCompile(
		`^(https?://(?:(?:[\w-]{1,63}\.)*[\w-]{1,63}|\[[0-9a-f:]+\])(?::(\d{1,5}))?)([/?][!"$-~]*)?$`)
	escapeOrByte = regexp.MustCompile(`%[0-9A-Fa-f]{2}|.`)
	apiKeyForm   = regexp.MustCompile(`^[ -~]*$`)
)

// api is one way to ask a model.
type api struct {
	path    string
	request func(model string, messages []Message, tools []any, extra *py.Dict) *py.Dict
	read    func(body io.Reader, onText func(string)) (Reply, error)
}

var (
	chatAPI      = &api{"/chat/completions", chatRequest, ReadReply}
	responsesAPI = &api{"/responses", responsesRequest, ReadResponse}
	apis         = map[string]*api{"chat": chatAPI, "responses": responsesAPI}
)

// Endpoint is where requests go.
type Endpoint struct {
	BaseURL string // without the query, which may hold a key, and so is neither shown nor stored
	query   string // empty, or with its "?"
	apiKey  string
}

// Settings is what the environment says about requests.
type Settings struct {
	Endpoint  Endpoint
	Model     string
	fallbacks []string
	timeout   int
	api       *api // nil means Chat Completions, until the server asks for the Responses API
	extraBody *py.Dict
}

func readSettings(h *host.Host) (Settings, error) {
	s := Settings{
		Model:     py.FSDecode(cmp.Or(h.Env["TAI_MODEL"], defaultModel)),
		fallbacks: py.Fields(strings.ReplaceAll(py.FSDecode(h.Env["TAI_FALLBACK_MODELS"]), ",", " ")),
		api:       apis[h.Env["TAI_API"]],
	}
	var err error
	if s.timeout, err = h.Setting("TAI_TIMEOUT", defaultTimeout); err != nil {
		return s, err
	}
	s.Endpoint, err = newEndpoint(cmp.Or(h.Env["OPENAI_BASE_URL"], defaultBaseURL), h.Env["OPENAI_API_KEY"])
	if err != nil {
		return s, err
	}
	if name := h.Env["TAI_API"]; name != "" && s.api == nil {
		return s, fmt.Errorf("TAI_API must be chat or responses, not %s", py.Repr(py.FSDecode(name)))
	}
	if s.api == nil && s.Endpoint.BaseURL == defaultBaseURL && s.Model == defaultModel {
		s.api = responsesAPI // The default model reasons and takes tools together only there.
	}
	s.extraBody, err = parseExtraBody(py.FSDecode(cmp.Or(h.Env["TAI_EXTRA_BODY"], "{}")))
	return s, err
}

func newEndpoint(url, apiKey string) (Endpoint, error) {
	parts := baseURLForm.FindStringSubmatch(url)
	if parts == nil || !validPort(parts[2]) {
		shown, _, hasQuery := strings.Cut(py.FSDecode(url), "?")
		if hasQuery {
			shown += "?..."
		}
		return Endpoint{}, fmt.Errorf("OPENAI_BASE_URL must look like %s, not %s", defaultBaseURL, py.Repr(shown))
	}
	apiKey = py.Strip(apiKey)
	if !apiKeyForm.MatchString(apiKey) {
		return Endpoint{}, errors.New("OPENAI_API_KEY holds a character that cannot be sent in a header")
	}
	path, query, _ := strings.Cut(escapeOrByte.ReplaceAllStringFunc(parts[3], quoteByte), "?")
	if query != "" {
		query = "?" + query
	}
	return Endpoint{BaseURL: parts[1] + strings.TrimRight(path, "/"), query: query, apiKey: apiKey}, nil
}

func validPort(digits string) bool {
	_, err := strconv.ParseUint(cmp.Or(digits, "0"), 10, 16)
	return err == nil
}

// quoteByte keeps an escape, and escapes a byte that a URL cannot hold, such as "|" or a "%" by itself.
func quoteByte(match string) string {
	if len(match) > 1 {
		return match
	}
	return urlparse.QuoteBytes([]byte(match), "!$&'()*+,/:;=?@")
}

func parseExtraBody(source string) (*py.Dict, error) {
	value, err := text.LoadJSON(source)
	if err != nil {
		return nil, fmt.Errorf("TAI_EXTRA_BODY is not valid JSON: %w", err)
	}
	fields, ok := value.(*py.Dict)
	if !ok {
		return nil, errors.New(`TAI_EXTRA_BODY must be a JSON object, such as {"reasoning_effort": "low"}`)
	}
	for _, key := range []string{"model", "messages", "input", "tools"} {
		if _, set := fields.Get(key); set {
			return nil, fmt.Errorf("TAI_EXTRA_BODY cannot set %s", py.Repr(key))
		}
	}
	return fields, nil
}
