package hint

import (
	gohtml "html"
	"net/url"
	"path"
	"strings"

	"taidiff/port/py"
	"taidiff/port/py/html"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/shlex"
	"taidiff/port/py/textwrap"
	"taidiff/port/py/urlparse"
)

// traps is in order: whole modules come before the small functions that a port may have built them from.
// oracle/taidiff_worker/library_use.py says how uses are spelt.
var traps = []trap{
	{
		advice: "py.Loads parses JSON as Python does, with its messages",
		proof:  worded(`: line \d+ column \d+ \(char \d+\)`),
	},
	{
		advice: "py.Dumps, or py.Encoder with options, spells JSON as Python does; py.Dict keeps the order of keys",
		proof:  spelledJSON,
	},
	{
		advice: "py.Dumps, or py.Encoder with options, spells JSON as Python does",
		uses:   []string{"json.dump*"},
		proof:  spelledJSONInText,
	},
	{
		advice: "a Go map has no order: py.Dict keeps the order of insertion",
		proof:  sortedKeys,
	},
	{
		advice: "py.OSError words a failed system call as Python does",
		proof:  goWordedErrno,
	},
	{
		advice: "shlex.Split and shlex.Quote (port/py/shlex) follow Python's quoting",
		uses:   []string{"shlex.split", "shlex.quote", "shlex.join"},
		proof: anyOf(worded(`No closing quotation|No escaped character`), triedAlone(shlex.Split),
			triedAlone(func(s string) (string, error) { return shlex.Quote(s), nil })),
	},
	{
		advice: "textwrap.Wrap, Fill and Shorten (port/py/textwrap) break lines where Python does",
		uses:   []string{"textwrap.wrap", "textwrap.fill", "textwrap.shorten"},
		proof:  wrapShows,
	},
	{
		advice: "textwrap.Dedent (port/py/textwrap) finds the margin that Python does",
		uses:   []string{"textwrap.dedent"},
		proof:  triedAlone(func(s string) (string, error) { return textwrap.Dedent(s), nil }),
	},
	{
		advice: "difflib.Unified (port/py/difflib) chooses the hunks that Python does",
		uses:   []string{"difflib.unified_diff"},
		proof:  otherHunks,
	},
	{
		advice: "fnmatch.MatchCase (port/py/fnmatch) reads a pattern as Python does, where path.Match does not",
		uses:   []string{"fnmatch.fnmatch*", "fnmatch.filter"},
		sign:   globDisagrees,
	},
	{
		advice: "html.Escape (port/py/html) writes the references that Python does",
		uses:   []string{"html.escape"},
		proof:  tried(func(s string) string { return html.Escape(s, true) }, gohtml.EscapeString),
	},
	{
		advice: "html.Unescape (port/py/html) reads references as Python does",
		uses:   []string{"html.unescape"},
		proof:  tried(lenient(html.Unescape), gohtml.UnescapeString),
		sign:   disagree(lenient(html.Unescape), gohtml.UnescapeString),
	},
	{
		advice: "urlparse.Quote, QuotePlus and Encode (port/py/urlparse) escape the characters that Python does",
		uses:   []string{"urllib.parse.quote*", "urllib.parse.urlencode"},
		proof: anyOf(tried(quoted("/"), url.PathEscape), tried(quoted("/"), url.QueryEscape),
			tried(quoted(""), url.PathEscape), tried(quoted(""), url.QueryEscape)),
	},
	{
		advice: "urlparse.Unquote (port/py/urlparse) keeps a bad escape and a plus, as Python does",
		uses:   []string{"urllib.parse.unquote"},
		proof:  anyOf(tried(urlparse.Unquote, lenient(url.PathUnescape)), tried(urlparse.Unquote, lenient(url.QueryUnescape))),
		sign:   disagree(urlparse.Unquote, lenient(url.PathUnescape)),
	},
	{
		advice: "urlparse.Split and Join (port/py/urlparse) take and keep what net/url refuses or rewrites",
		uses:   []string{"urllib.parse.urlsplit", "urllib.parse.urlparse", "urllib.parse.urljoin"},
		sign:   disagree(func(s string) string { return s }, reprinted),
	},
	{
		advice: "package path cleans names, and Python does not: see posixpath.Join, Split and SplitExt (port/py/posixpath)",
		uses:   []string{"posixpath.*", "os.path.*"},
		proof: anyOf(
			tried(posixpath.BaseName, path.Base), tried(posixpath.DirName, path.Dir), tried(posixpath.NormPath, path.Clean),
			tried(extension, path.Ext),
			triedInPairs(func(a, b string) string { return posixpath.Join(a, b) }, func(a, b string) string { return path.Join(a, b) })),
	},
	{
		advice: "datetime.ISOFormat (port/py/datetime) writes a time as Python does",
		proof:  spelledTime,
	},
	{
		advice: "datetime.FromISOFormat and Strptime (port/py/datetime) take the texts that Python does, with its messages",
		uses:   []string{"*.fromisoformat", "*.strptime"},
		proof:  worded(`Invalid isoformat string|does not match format|unconverted data remains`),
		sign:   onlyPortFails,
	},
	{
		advice: `package re (port/py/re) has Python's \w, \d, \s and \b in all scripts, and its $ before a last newline`,
		uses:   []string{"re.*"},
		proof:  regexShows,
		sign:   regexDisagrees,
	},
	{
		advice: "py.DecodeReplace replaces bad bytes as Python does, and py.Decode has its messages",
		uses:   []string{".decode"},
		proof:  anyOf(decodeShows, worded(`codec can't decode`)),
	},
	{
		advice: "py.Int takes the texts that int() does, with its messages",
		uses:   []string{"int"},
		proof:  worded(`invalid literal for int\(\)`),
		sign:   disagree(isInt, isGoInt),
	},
	{
		advice: "py.Float takes the texts that float() does, with its messages",
		uses:   []string{"float"},
		proof:  worded(`could not convert string to float`),
		sign:   disagree(isFloat, isGoFloat),
	},
	{
		advice: "py.Title and py.Capitalize start words where Python does",
		uses:   []string{".title"},
		proof:  tried(py.Title, goTitle),
	},
	{
		advice: "py.Lower and py.CaseFold know the final sigma and the letters that become several",
		uses:   []string{".lower", ".casefold"},
		proof:  anyOf(tried(py.Lower, strings.ToLower), tried(py.CaseFold, strings.ToLower)),
		sign:   disagree(py.Lower, strings.ToLower),
	},
	{
		advice: "py.Upper knows the letters that become several, such as ß",
		uses:   []string{".upper"},
		proof:  tried(py.Upper, strings.ToUpper),
		sign:   disagree(py.Upper, strings.ToUpper),
	},
	{
		advice: `py.SplitLines also breaks at \r, \f, U+2028 and others, and gives no last empty line`,
		uses:   []string{".splitlines"},
		proof:  tried(pythonLines, goLines),
		sign:   otherLineEnd,
	},
	{
		advice: "U+001C to U+001F are white space in Python: py.Strip, py.Fields and py.IsSpace know it",
		uses:   []string{".strip", ".[lr]strip", ".split", ".rsplit", ".isspace"},
		proof:  anyOf(tried(py.Strip, strings.TrimSpace), tried(py.Fields, strings.Fields)),
		sign:   hasRune(onlyPythonsSpace),
	},
	{
		advice: "py.IsDigit holds for more than unicode.IsDigit does, such as ²",
		uses:   []string{".isdigit"},
		sign:   hasRune(onlyOnesDigit),
	},
	{
		advice: "py.IsAlnum holds for more than Go's letters and digits, such as ½",
		uses:   []string{".isalnum"},
		sign:   hasRune(onlyOnesAlnum),
	},
	{
		advice: "Go has cut a character in two: py.Slice and py.At count code points",
		proof:  cutCharacter,
	},
	{
		advice: "Go counts bytes, and Python code points: see py.Len, py.Slice, py.Find and py.LJust",
		uses:   []string{"len", "slice", ".find", ".rfind", ".index", ".[lr]just", ".center"},
		proof: anyOf(tried(py.Len, byteCount), triedWithSizes(firstChars, firstBytes),
			triedWithSizes(paddedByChars, paddedByBytes)),
		sign: crossesLength,
	},
	{
		advice: "py.Str and py.Repr spell floats, True, None, quotes and lists as Python does",
		proof:  anyOf(spelledFloat, spelledConstant, spelledQuotes),
	},
	{
		advice: `py.Format has Python's format specifications, such as ","`,
		proof:  lostGrouping,
	},
	{
		advice: "py.FloorDiv rounds down, where Go's / rounds towards zero",
		uses:   []string{"floordiv", "divmod"},
		proof:  roundedTowardsZero,
	},
	{
		advice: "py.Mod has the sign of the divisor, where Go's % has that of the dividend",
		uses:   []string{"mod", "divmod"},
		proof:  signedRemainder,
	},
	{
		advice: "py.Round takes a half to the even number, where math.Round takes it away from zero",
		uses:   []string{"round"},
		proof:  roundedAwayFromZero,
	},
	{
		advice: "py.SortedBy keeps equal items in order, which sort.Slice and slices.SortFunc do not",
		uses:   []string{"sorted", ".sort"},
		proof:  unstableSort,
	},
}

func quoted(safe string) func(string) string {
	return lenient(func(s string) (string, error) { return urlparse.Quote(s, safe) })
}

// reprinted is a URL after net/url has read and written it, or "" if that refuses it.
func reprinted(s string) string {
	parsed, err := url.Parse(s)
	if err != nil {
		return ""
	}
	return parsed.String()
}

func extension(name string) string {
	_, ext := posixpath.SplitExt(name)
	return ext
}

func goTitle(s string) string {
	return strings.Title(strings.ToLower(s)) //nolint:staticcheck // It is what ports call.
}
