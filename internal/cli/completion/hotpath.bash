# Tab completion of hotpath for bash.
_hotpath() {
	local word words=()
	# bash makes three words of -flag=value, and replaces only the last.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
		[ "$word" = = ] || words+=("$word")
	done
	[ "$word" != = ] || words+=("")
	COMPREPLY=()
	while IFS=$'\t' read -r word _; do
		[ -z "$word" ] || COMPREPLY+=("$word")
	done <<<"$("${1/#\~\//$HOME/}" completion -words -- "${words[@]}" 2>/dev/null)"
}
complete -o default -F _hotpath hotpath
