// Package release has only tests. They check today's Go packages against what testdata/release keeps of the release.
package release
