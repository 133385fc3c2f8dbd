package tools

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"taidiff/port/internal/agent"
	"taidiff/port/internal/host"
	"taidiff/port/internal/text"
	"taidiff/port/internal/web"
	"taidiff/port/py"
)

const defaultWebCount = 5

var webPort = host.Port[*web.Web]{Name: "web", Wire: web.New}

func webFetch(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	url, err := text.NormalizeURL(args.Str("url"), "")
	if err != nil {
		return "", err
	}
	port, err := webPort.Of(call.Host)
	if err != nil {
		return "", err
	}
	allow := allowFetch(ctx, call)
	if err := allow(url); err != nil {
		return "", err
	}
	page, err := port.Get(ctx, url, allow)
	if err != nil {
		return "", err
	}
	content, err := web.PageText(page.Body, page.ContentType, page.URL)
	if err != nil {
		return "", err
	}
	if page.Cut {
		content += fmt.Sprintf("\n[only the first %d bytes of the page were read]", web.MaxPageBytes)
	}
	return spillResult(call, "URL: "+page.URL+"\n\n"+content)
}

func webSearch(ctx context.Context, call *agent.Call, args agent.Args) (string, error) {
	endpoint := call.Host.Env["TAI_SEARCH_URL"]
	if endpoint == "" {
		return "", errors.New("no search endpoint is set; the user can set TAI_SEARCH_URL to a SearXNG /search URL")
	}
	url, err := text.SearchURL(text.WellFormed(py.FSDecode(endpoint)), args.Str("query"))
	if err != nil {
		return "", fmt.Errorf("TAI_SEARCH_URL: %w", err)
	}
	port, err := webPort.Of(call.Host)
	if err != nil {
		return "", err
	}
	page, err := port.Get(ctx, url, allowFetch(ctx, call))
	if refusal, ok := errors.AsType[web.StatusError](err); ok && refusal.Status == http.StatusForbidden {
		return "", fmt.Errorf("%w; SearXNG refuses JSON unless its settings.yml lists json under search.formats", err)
	}
	if err != nil {
		return "", err
	}
	if page.Cut {
		return "", fmt.Errorf("the search endpoint's answer is larger than %d bytes", web.MaxPageBytes)
	}
	body := call.Agent.Store.Redact(py.DecodeReplace(page.Body))
	return web.FormatSearchResults(body, args.Int("count", defaultWebCount))
}

func allowFetch(ctx context.Context, call *agent.Call) func(url string) error {
	return func(url string) error { return call.Host.Approval.Require(ctx, "fetching "+url) }
}
