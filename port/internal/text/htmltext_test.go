package text

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkHTMLToText shows that the rate does not fall as markup that never ends grows.
func BenchmarkHTMLToText(b *testing.B) {
	for _, piece := range []string{"<p>some <a href=x>text</a>", "<", "<a ", "<a b='", "<!--", "<script></scrip", "&#1"} {
		for _, size := range []int{1 << 17, 1 << 21} {
			source := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					HTMLToText(source, "http://h.test/")
				}
			})
		}
	}
}
