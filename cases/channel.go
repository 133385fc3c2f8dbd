package cases

import "slices"

// Channel names one part of what is compared, such as the requests that an agent sent.
// Masks, accept rules, saved cases and scripts store these names.
type Channel string

// The channels.
const (
	Crash    Channel = "crash"
	Timeout  Channel = "timeout"
	Result   Channel = "result"
	Schemas  Channel = "schemas"
	Requests Channel = "requests"
	Messages Channel = "messages"
	Events   Channel = "events"
	Audit    Channel = "audit"
	Rows     Channel = "rows"
	Files    Channel = "files"
	Stdout   Channel = "stdout"
	Exit     Channel = "exit"
	Waits    Channel = "waits"
	Expected Channel = "expect"
)

type channelRow struct {
	channel    Channel
	failure    bool
	reported   bool
	searchable bool
}

// channelTable is in the order in which findings are shown. The methods below explain its columns.
var channelTable = []channelRow{
	{channel: Crash, failure: true},
	{channel: Timeout, failure: true},
	{channel: Result, searchable: true},
	{channel: Schemas, reported: true},
	{channel: Requests, searchable: true},
	{channel: Messages, searchable: true, reported: true},
	{channel: Events, searchable: true, reported: true},
	{channel: Audit, searchable: true},
	{channel: Rows, searchable: true},
	{channel: Files, searchable: true},
	{channel: Stdout, searchable: true},
	{channel: Exit},
	{channel: Waits},
	{channel: Expected, failure: true},
}

// Channels returns every channel, in the order in which findings are shown.
func Channels() []Channel {
	all := make([]Channel, len(channelTable))
	for i, row := range channelTable {
		all[i] = row.channel
	}
	return all
}

// WorkerChannels returns the channels that only a worker has in a conversation.
func WorkerChannels() []Channel { return []Channel{Result, Schemas, Messages, Events} }

// CommandChannels returns the channels that only a command has in a conversation.
func CommandChannels() []Channel { return []Channel{Stdout, Exit, Waits} }

// Order returns the channel's index in Channels, or -1 for an unknown name.
func (c Channel) Order() int {
	return slices.IndexFunc(channelTable, func(row channelRow) bool { return row.channel == c })
}

func (c Channel) row() channelRow {
	if i := c.Order(); i >= 0 {
		return channelTable[i]
	}
	return channelRow{}
}

// Failure reports whether the channel holds a side's failure: a crash, a hang or a missed expectation.
// Such a channel holds no value to compare, and a project cannot turn it off.
func (c Channel) Failure() bool { return c.row().failure }

// Reported reports whether a worker gives the channel as a key of its reply to $conversation.
func (c Channel) Reported() bool { return c.row().reported }

// Searchable reports whether a script's `contains` and `lacks` may name the channel.
func (c Channel) Searchable() bool { return c.row().searchable }
