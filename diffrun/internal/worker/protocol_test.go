package worker

import (
	"testing"

	"taidiff/cases/wire"
)

func TestMemoChangesNoReply(t *testing.T) {
	lines := []string{
		`{"id":1,"ok":}`, `{"id":1,"ok":"a"}`, `{"id": 1, "ok": "a"}`, `{"id":1,"ok":"b"}`, `{"id":2,"ok":"a"}`,
		`{"id":1,"ok":"a}`, `{"id":1,"ok":"a"`, `{"id":1,"ok":1}`, `{"id":1,"ok":1.0}`, `{"id":1,"ok":null}`,
		`{"id":1,"ok":"a","args":[2]}`, `{"id":1,"ok":"a","unbound":true}`, `{"id":1,"error":{"type":"E","message":"a"}}`,
	}
	for _, first := range lines {
		for _, second := range lines {
			var memo Memo
			buffer := make([]byte, 0, 64) // A reader reuses its own, too.
			for _, line := range []string{first, second, second} {
				want, wantErr := parseReply([]byte(line+"\n"), 1, nil)
				got, err := parseReply(append(buffer, line+"\n"...), 1, &memo)
				if (err == nil) != (wantErr == nil) || !wire.Equal(got.Body, want.Body) {
					t.Errorf("%s after %s: got %v and %v, want %v and %v", line, first, got.Body, err, want.Body, wantErr)
				}
			}
		}
	}
}
