# A worker whose functions write their argument to stderr, and then behave as their names say.
while IFS='"' read -r _ _ id _ _ fn _ _ _ argument _; do
	id=${id#:}
	id=${id%,}
	[ "$fn" = '$hello' ] || echo "$argument" >&2
	case $fn in
	exit) exit 3 ;;
	exit_with_child) sleep 600 & exit 4 ;;
	print) echo text ;;
	hang) sleep 600 ;;
	reply_then_exit) echo "{\"id\":$id,\"ok\":\"$argument\"}"; exit 5 ;;
	*) echo "{\"id\":$id,\"ok\":\"$argument\"}" ;;
	esac
done
