package release

import (
	"os"
	"testing"

	"taidiff/cases"
	"taidiff/cases/wire"
)

const releaseDir = "../../testdata/release/"

// TestScript reads a script that has every key, as TOML and as JSON. Each must hold what the release read from it.
func TestScript(t *testing.T) {
	data, err := os.ReadFile(releaseDir + "scripts/every-key.json")
	if err != nil {
		t.Fatal(err)
	}
	want, err := wire.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"every-key.toml", "every-key.json"} {
		script, err := cases.LoadScript(releaseDir + "scripts/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if got := script.Value(); !wire.Equal(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", name, wire.Encode(got), wire.Encode(want))
		}
	}
}
