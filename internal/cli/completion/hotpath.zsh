#compdef hotpath
# Tab completion of hotpath for zsh.
_hotpath() {
	local program=${(Q)words[1]/#\~\//$HOME/} line
	local -a candidates
	for line in ${(f)"$($program completion -words -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
		candidates+=("${${line/$'\t'/:}%:}")
	done
	if (($#candidates)); then
		_describe hotpath candidates
	else
		compset -P 1 '-*='
		_files
	fi
}
if [[ $funcstack[1] == _hotpath ]]; then # autoloaded from $fpath
	_hotpath "$@"
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit; }
	compdef _hotpath hotpath
fi
