package main

import (
	"taidiff/port/internal/agent"
	"taidiff/port/internal/llm"
	"taidiff/port/internal/mcp"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/terminal"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/internal/web"
	"taidiff/port/py"
	"taidiff/port/py/difflib"
	"taidiff/port/py/fnmatch"
	"taidiff/port/py/html"
	"taidiff/port/py/posixpath"
	"taidiff/port/py/re"
	"taidiff/port/py/shlex"
	"taidiff/port/py/textwrap"
	"taidiff/port/py/urlparse"
	"taidiff/port/py/worker"
)

// functions holds all that the worker serves, by the name that the runner calls. A function suite is one line here.
var functions = map[string]worker.Function{
	"$conversation": worker.Bind(conversation, "request"),

	// The agent and its model
	"TOOL_SCHEMAS":    worker.Bind(toolSchemas),
	"TOOL_TAGS":       exportedTable("TOOL_TAGS"),
	"CORE_TOOLS":      exportedTable("CORE_TOOLS"),
	"LAZY_NAME_STOP":  exportedTable("LAZY_NAME_STOP"),
	"prompts":         worker.Bind(promptTexts),
	"well_formed":     worker.Bind(text.WellFormed, "text"),
	"printable":       worker.Bind(text.Printable, "text"),
	"check_arguments": worker.Bind(checkArguments, "schema", "text"),
	"read_reply":      replyReader(llm.ReadReply),
	"read_response":   replyReader(llm.ReadResponse),
	"settings":        worker.Bind(settings, "env"),
	"retry_delay":     retryDelay,

	// Other agents' output
	"parse_claude_output":   parseOutput("claude"),
	"parse_codex_output":    parseOutput("codex"),
	"parse_gemini_output":   parseOutput("gemini"),
	"parse_opencode_output": parseOutput("opencode"),
	"parse_grok_output":     parseOutput("grok"),
	"parse_muse_output":     parseOutput("muse"),

	// Display
	"live_output": worker.Bind(liveOutput, "label", "pieces"),
	"file_diff":   worker.Bind(text.FileDiff, "path", "old", "new"),

	// MCP
	"mcp_entries":      raising("TaiError", worker.Bind(mcp.Entries, "text")),
	"mcp_server":       raising("TaiError", worker.Bind(mcpServer, "name", "entry")),
	"expand_variables": raising("TaiError", worker.Bind(expandVariables, "text", "env")),
	"mcp_tool_text":    worker.Bind(mcp.ToolText, "tool"),
	"mcp_result_text":  worker.Bind(mcp.ResultText, "result"),

	// Releases
	"bump_version": raising("TaiError", worker.Bind(bumpVersion, "text", "part")),

	// Tool output
	"truncate":        truncating(text.Truncate, "limit"),
	"truncate_tail":   truncating(text.TruncateTail, "limit"),
	"truncate_middle": truncating(text.TruncateMiddle, "limit"),
	"truncate_lines":  truncating(text.TruncateLines, "max_lines"),
	"chunk_lines":     worker.Bind(chunkLines, "text", "max_chars"),
	"spill_segment":   worker.Bind(text.SpillSegment, "name"),
	"spill_cut":       spillCut,
	"spill_page":      worker.Bind(spillPage, "text", "address"),
	"matching_lines":  worker.Bind(matchingLines, "pattern", "ignore_case", "lines"),
	"veil":            redactPieces,
	"veil_bytes":      worker.Bind(redactBytes, "value", "output", "size"),
	"load_json":       raising("BadJSON", worker.Bind(text.LoadJSON, "text")),

	// Memory
	"normalize_tag":   worker.Bind(text.NormalizeTag, "text"),
	"extract_tags":    worker.Bind(text.ExtractTags, "text"),
	"format_tags":     worker.Bind(text.FormatTags, "tags"),
	"normalize_tags":  worker.Bind(normalizeTags, "texts"),
	"fts_query":       worker.Bind(ftsQuery, "text", "operator"),
	"excerpt":         worker.Bind(text.Excerpt, "text", "limit"),
	"recall_at_k":     rankingMetric(rag.RecallAtK),
	"reciprocal_rank": rankingMetric(rag.ReciprocalRank),
	"ndcg_at_k":       rankingMetric(rag.NDCGAtK),
	"mean_score":      worker.Bind(meanScore, "scores"),
	"search_vault":    onNewVault(searchVault),
	"RagStats":        onNewVault(ragStats),
	"RetrievalEval":   onNewVault(retrievalEval),

	// Schedules
	"one_line":       worker.Bind(text.OneLine, "text"),
	"format_time":    worker.Bind(text.FormatTime, "seconds"),
	"parse_duration": raising("ScheduleError", worker.Bind(text.ParseDuration, "text")),
	"first_due":      raising("ScheduleError", worker.Bind(text.FirstDue, "when", "now")),
	"next_due":       raising("ScheduleError", worker.Bind(text.NextDue, "when", "due", "now")),
	"scheduler_tick": worker.Bind(schedulerTick, "start", "jobs", "steps"),

	// Sessions
	"select_tools":     worker.Bind(agent.SelectTools, "prompt"),
	"find_mentions":    worker.Bind(agent.FindMentions, "text"),
	"selects":          worker.Bind(selects, "prompt", "name"),
	"tool_catalog":     toolCatalog,
	"clean_history":    worker.Bind(cleanHistory, "messages"),
	"compact_messages": worker.Bind(compactMessages, "messages", "keep", "summary"),
	"transcript":       worker.Bind(transcript, "messages", "limit"),
	"order_candidates": worker.Bind(llm.OrderCandidates, "preferred", "fallbacks", "known", "resting"),
	"classify_refusal": worker.Bind(classifyRefusal, "status", "code", "message"),

	// Skills
	"parse_skill":        worker.Bind(parseSkill, "text"),
	"format_skill":       worker.Bind(formatSkill, "name", "description", "instructions"),
	"unpack_zip.names":   worker.Bind(unpackNames, "members"),
	"unpack_zip.damaged": worker.Bind(unpackDamaged, "archive", "edits"),

	// Terminals
	"strip_ansi":             worker.Bind(text.StripANSI, "text"),
	"settle_line":            worker.Bind(text.SettleLine, "line"),
	"clean_terminal_history": worker.Bind(text.CleanTerminalHistory, "text"),
	"collapse_repeats":       worker.Bind(text.CollapseRepeats, "lines"),
	"grr_control_path":       worker.Bind(controlPath, "env"),
	"grr_control_result":     raising("TaiError", worker.Bind(terminal.ControlResult, "line")),

	// The tool registry and goals
	"starter_registry":  worker.Bind(starterRegistry),
	"command_hazards":   worker.Bind(toolreg.Hazards, "command"),
	"registry.rewrite":  onRegistry(rewriteRegistry),
	"registry.validate": onRegistry(validateRegistry),
	"registry.find":     onRegistry(findRegistered),
	"kpi_proposals":     onRegistry(kpiProposals),
	"parse_verdict":     raising("BadVerdict", worker.Bind(parseVerdict, "text")),

	// Secrets
	"veiled_ui": onEmptyVault(redactingUI),

	// The web
	"normalize_url":         raising("BadURL", normalizeURL),
	"url_origin":            raising("BadURL", worker.Bind(text.URLOrigin, "url")),
	"search_url":            raising("BadURL", worker.Bind(text.SearchURL, "endpoint", "query")),
	"html_to_text":          htmlToText,
	"page_text":             raising("TaiError", worker.Bind(web.PageText, "body", "content_type", "url")),
	"format_search_results": raising("TaiError", worker.Bind(web.FormatSearchResults, "body", "count")),

	// Package py, under CPython's names and with its parameters
	"json.loads":     jsonLoads,
	"json.dumps":     jsonDumps,
	"json.roundtrip": jsonRoundtrip,

	"len":              worker.Bind(py.Len, "obj"),
	"operator.getitem": getItem,
	"str.lower":        worker.Bind(py.Lower, "self"),
	"str.upper":        worker.Bind(py.Upper, "self"),
	"str.strip":        stripper(py.Strip, py.StripChars),
	"str.lstrip":       stripper(py.LStrip, py.LStripChars),
	"str.rstrip":       stripper(py.RStrip, py.RStripChars),
	"str.split":        splitter(py.Split, py.FieldsN),
	"str.rsplit":       splitter(py.RSplit, py.RFieldsN),
	"str.splitlines":   splitLines,
	"str.isspace":      predicate(py.IsSpace),
	"str.isalpha":      predicate(py.IsAlpha),
	"str.isalnum":      predicate(py.IsAlnum),
	"str.isdigit":      predicate(py.IsDigit),
	"str.isdecimal":    predicate(py.IsDecimal),
	"str.isprintable":  worker.Bind(isPrintable, "self"),
	"str.isnumeric":    predicate(py.IsNumeric),
	"str.isidentifier": worker.Bind(py.IsIdentifier, "self"),
	"str.islower":      worker.Bind(py.IsLower, "self"),
	"str.isupper":      worker.Bind(py.IsUpper, "self"),
	"str.istitle":      worker.Bind(py.IsTitle, "self"),
	"str.title":        worker.Bind(py.Title, "self"),
	"str.capitalize":   worker.Bind(py.Capitalize, "self"),
	"str.swapcase":     worker.Bind(py.SwapCase, "self"),
	"str.casefold":     worker.Bind(py.CaseFold, "self"),
	"str.find":         searcher(py.Find),
	"str.rfind":        searcher(py.RFind),
	"str.count":        searcher(py.Count),
	"str.partition":    worker.Bind(py.Partition, "self", "sep"),
	"str.rpartition":   worker.Bind(py.RPartition, "self", "sep"),
	"str.ljust":        padder(py.LJust),
	"str.rjust":        padder(py.RJust),
	"str.center":       padder(py.Center),
	"str.zfill":        worker.Bind(py.ZFill, "self", "width"),
	"str.expandtabs":   expandTabs,

	"format":            format,
	"str.format":        strFormat,
	"str.percent":       worker.Bind(percent, "template", "args"),
	"operator.floordiv": divider(py.FloorDivValue, py.FloorDiv),
	"operator.mod":      divider(py.ModValue, py.Mod),
	"str.percent.star":  worker.Bind(percent, "template", "args"),
	"sorted":            sorted,
	"sorted.key":        worker.Bind(sortedByFirst, "pairs", "reverse"),

	"re.findall":  withPattern(2, reFindAll),
	"re.split":    withPattern(3, reSplit),
	"re.sub":      withPattern(4, reSub),
	"re.search":   withPattern(2, reFirstMatches),
	"re.finditer": withPattern(2, reFindIter),
	"re.escape":   worker.Bind(re.Escape, "pattern"),

	"datetime.isoformat":          isoFormat,
	"datetime.strftime":           worker.Bind(strftime, "moment", "format"),
	"datetime.strptime":           worker.Bind(strptime, "pieces"),
	"datetime.fromisoformat":      worker.Bind(fromISOFormat, "text"),
	"datetime.date.fromisoformat": worker.Bind(dateFromISOFormat, "text"),
	"datetime.fromtimestamp":      worker.Bind(fromTimestamp, "seconds", "offset"),

	"textwrap.wrap":    wrapping(textwrap.Wrapper.Wrap),
	"textwrap.fill":    wrapping(textwrap.Wrapper.Fill),
	"textwrap.shorten": wrapping(textwrap.Wrapper.Shorten),
	"textwrap.dedent":  worker.Bind(textwrap.Dedent, "text"),
	"textwrap.indent":  worker.Bind(textwrap.Indent, "text", "prefix"),

	"difflib.unified_diff":      unifiedDiff,
	"difflib.get_close_matches": closeMatches,
	"difflib.ratio":             worker.Bind(difflib.Ratio, "a", "b"),

	"os.path.join":       joinPath,
	"os.path.split":      worker.Bind(posixpath.Split, "p"),
	"os.path.dirname":    worker.Bind(posixpath.DirName, "p"),
	"os.path.basename":   worker.Bind(posixpath.BaseName, "p"),
	"os.path.splitext":   worker.Bind(posixpath.SplitExt, "p"),
	"os.path.normpath":   worker.Bind(posixpath.NormPath, "path"),
	"os.path.relpath":    worker.Bind(posixpath.RelPath, "path", "start", "folder"),
	"os.path.commonpath": worker.Bind(posixpath.CommonPath, "paths"),

	"str":   worker.Bind(py.TryStr, "object"),
	"repr":  worker.Bind(py.TryRepr, "obj"),
	"int":   toInt,
	"float": worker.Bind(py.Float, "x"),
	"round": round,

	"bytes.decode": decode,
	"str.encode":   encode,
	"io.StringIO":  streamLines,

	"html.escape":   htmlEscape,
	"html.unescape": worker.Bind(html.Unescape, "s"),

	"urllib.parse.quote":      quoter("/", urlparse.Quote, urlparse.QuoteBytes),
	"urllib.parse.quote_plus": quoter("", urlparse.QuotePlus, urlparse.QuotePlusBytes),
	"urllib.parse.unquote":    unquote,
	"urllib.parse.urlencode":  urlencode,
	"urllib.parse.urlsplit":   urlsplit,
	"urllib.parse.urljoin":    urljoin,

	"shlex.split":         shlexSplit,
	"shlex.quote":         worker.Bind(shlex.Quote, "s"),
	"fnmatch.fnmatchcase": worker.Bind(fnmatch.MatchCase, "name", "pat"),
}

// steps holds what a script can put between prompts, by a key of the step's object.
var steps = map[string]stepFunc{
	"advance":       advanceStep,
	"claim":         claimStep,
	"kill":          killStep,
	"rag_eval":      ragEvalStep,
	"rag_stats":     ragStatsStep,
	"restart":       restartStep,
	"resume":        resumeStep,
	"runner":        runnerStep,
	"scheduler":     schedulerStep,
	"tick":          tickStep,
	"tool":          toolStep,
	"update_models": updateModelsStep,
	"watch":         watchStep,
}
