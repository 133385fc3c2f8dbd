package main

import (
	"taidiff/port/internal/agent"
	"taidiff/port/internal/rag"
	"taidiff/port/internal/serve"
	"taidiff/port/internal/text"
	"taidiff/port/internal/toolreg"
	"taidiff/port/py"
	"taidiff/port/py/shlex"
	"taidiff/port/py/urlparse"
)

// functions holds all that the worker serves, by the name that the runner calls. A function suite is one line here.
var functions = serve.Table{
	"$hello":        hello,
	"$conversation": conversation,

	// agent.go
	"TOOL_SCHEMAS":    toolSchemas,
	"TOOL_TAGS":       exportedTable("TOOL_TAGS"),
	"CORE_TOOLS":      exportedTable("CORE_TOOLS"),
	"LAZY_NAME_STOP":  exportedTable("LAZY_NAME_STOP"),
	"prompts":         promptTexts,
	"well_formed":     serve.Text("text", text.WellFormed),
	"printable":       serve.Text("text", text.Printable),
	"check_arguments": checkArguments,
	"read_reply":      readReply,
	"settings":        settings,
	"retry_delay":     retryDelay,

	// clis.go
	"parse_claude_output":   parseOutput("claude"),
	"parse_codex_output":    parseOutput("codex"),
	"parse_gemini_output":   parseOutput("gemini"),
	"parse_opencode_output": parseOutput("opencode"),
	"parse_grok_output":     parseOutput("grok"),
	"parse_muse_output":     parseOutput("muse"),

	// display.go
	"live_output": liveOutput,
	"file_diff":   fileDiff,

	// mcp.go
	"mcp_entries":      raising("TaiError", mcpEntries),
	"mcp_server":       raising("TaiError", mcpServer),
	"expand_variables": raising("TaiError", expandVariables),
	"mcp_tool_text":    mcpToolText,
	"mcp_result_text":  mcpResultText,

	// ops.go
	"bump_version": raising("TaiError", bumpVersion),

	// output.go
	"truncate":        truncating(text.Truncate, "limit"),
	"truncate_tail":   truncating(text.TruncateTail, "limit"),
	"truncate_middle": truncating(text.TruncateMiddle, "limit"),
	"truncate_lines":  truncating(text.TruncateLines, "max_lines"),
	"chunk_lines":     chunkLines,
	"spill_segment":   serve.Text("name", text.SpillSegment),
	"spill_cut":       spillCut,
	"spill_page":      spillPage,
	"matching_lines":  matchingLines,
	"veil":            veil,
	"veil_bytes":      veilBytes,
	"load_json":       raising("BadJSON", loadJSON),

	// rag.go
	"normalize_tag":   serve.Text("text", text.NormalizeTag),
	"extract_tags":    serve.Text("text", text.ExtractTags),
	"format_tags":     formatTags,
	"normalize_tags":  normalizeTags,
	"fts_query":       ftsQuery,
	"excerpt":         excerpt,
	"recall_at_k":     rankingMetric(rag.RecallAtK),
	"reciprocal_rank": rankingMetric(rag.ReciprocalRank),
	"ndcg_at_k":       rankingMetric(rag.NDCGAtK),
	"mean_score":      meanScore,
	"search_vault":    onNewVault(searchVault),
	"RagStats":        onNewVault(ragStats),
	"RetrievalEval":   onNewVault(retrievalEval),

	// scheduler.go
	"one_line":       serve.Text("text", text.OneLine),
	"format_time":    formatTime,
	"parse_duration": raising("ScheduleError", parseDuration),
	"first_due":      raising("ScheduleError", firstDue),
	"next_due":       raising("ScheduleError", nextDue),
	"scheduler_tick": schedulerTick,

	// session.go
	"select_tools":     serve.Text("prompt", agent.SelectTools),
	"find_mentions":    serve.Text("text", agent.FindMentions),
	"selects":          selects,
	"tool_catalog":     toolCatalog,
	"clean_history":    cleanHistory,
	"compact_messages": compactMessages,
	"transcript":       transcript,
	"order_candidates": orderCandidates,
	"classify_refusal": classifyRefusal,

	// skills.go
	"parse_skill":        parseSkill,
	"format_skill":       formatSkill,
	"unpack_zip.names":   unpackNames,
	"unpack_zip.damaged": unpackDamaged,

	// terminal.go
	"strip_ansi":             serve.Text("text", text.StripANSI),
	"settle_line":            serve.Text("line", text.SettleLine),
	"clean_terminal_history": serve.Text("text", text.CleanTerminalHistory),
	"collapse_repeats":       collapseRepeats,
	"grr_control_path":       controlPath,
	"grr_control_result":     raising("TaiError", controlResult),

	// toolreg.go
	"starter_registry":  starterRegistry,
	"command_hazards":   serve.Text("command", toolreg.Hazards),
	"registry.rewrite":  onRegistry(rewriteRegistry),
	"registry.validate": onRegistry(validateRegistry),
	"registry.find":     onRegistry(findRegistered),
	"kpi_proposals":     onRegistry(kpiProposals),
	"parse_verdict":     raising("BadVerdict", parseVerdict),

	// vault.go
	"veiled_ui": onEmptyVault(veiledUI),

	// web.go
	"normalize_url":         raising("BadURL", normalizeURL),
	"url_origin":            raising("BadURL", urlOrigin),
	"search_url":            raising("BadURL", searchURL),
	"html_to_text":          htmlToText,
	"page_text":             raising("TaiError", pageText),
	"format_search_results": raising("TaiError", formatSearchResults),

	// stdlib.go and stdlib_text.go serve package py under CPython's names and with its parameters.
	"json.loads":     jsonLoads,
	"json.dumps":     jsonDumps,
	"json.roundtrip": jsonRoundtrip,

	"len":              serve.Text("obj", py.Len),
	"operator.getitem": getItem,
	"str.lower":        serve.Text("self", py.Lower),
	"str.upper":        serve.Text("self", py.Upper),
	"str.strip":        stripper(py.Strip, py.StripChars),
	"str.lstrip":       stripper(py.LStrip, py.LStripChars),
	"str.rstrip":       stripper(py.RStrip, py.RStripChars),
	"str.split":        split,
	"str.splitlines":   splitLines,
	"str.isspace":      predicate(py.IsSpace),
	"str.isalpha":      predicate(py.IsAlpha),
	"str.isalnum":      predicate(py.IsAlnum),
	"str.isdigit":      predicate(py.IsDigit),
	"str.isdecimal":    predicate(py.IsDecimal),
	"str.isprintable":  serve.Text("self", isPrintable),
	"re.findall":       findClass,

	"str":   toStr,
	"repr":  repr,
	"int":   toInt,
	"float": toFloat,
	"round": round,

	"bytes.decode": decode,
	"str.encode":   encode,
	"io.StringIO":  streamLines,

	"html.escape":   htmlEscape,
	"html.unescape": htmlUnescape,

	"urllib.parse.quote":      quoter("/", urlparse.Quote, urlparse.QuoteBytes),
	"urllib.parse.quote_plus": quoter("", urlparse.QuotePlus, urlparse.QuotePlusBytes),
	"urllib.parse.unquote":    unquote,
	"urllib.parse.urlencode":  urlencode,
	"urllib.parse.urlsplit":   urlsplit,
	"urllib.parse.urljoin":    urljoin,

	"shlex.split":         shlexSplit,
	"shlex.quote":         serve.Text("s", shlex.Quote),
	"fnmatch.fnmatchcase": fnmatchCase,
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
	"watch":         watchBoard,
}
