// Servescript serves one script's replies to a program that diffrun does not start. It prints the server's URL and
// serves until its stdin ends. It exits with 1 if the requests did not follow the script.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"taidiff/cases"
	"taidiff/diffrun/internal/model"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: servescript SCRIPT")
		os.Exit(2)
	}
	if err := serve(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "servescript:", err)
		os.Exit(1)
	}
}

func serve(path string) error {
	script, err := cases.LoadScript(path)
	if err != nil {
		return err
	}
	server, err := model.Listen()
	if err != nil {
		return err
	}
	defer server.Close()
	session := server.Serve(script.Expand(map[string]string{"url": server.URL()}))
	fmt.Println(server.URL())
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	if record := session.Finish(); len(record.Problems) > 0 {
		return fmt.Errorf("%s\nthe tool results were %q", strings.Join(record.Problems, "\n"), record.Results)
	}
	return nil
}
