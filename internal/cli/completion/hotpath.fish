# Tab completion of hotpath for fish.
function __hotpath_has_candidates
    set -l words (commandline -opc)
    set -l program (string replace -r '^~/' "$HOME/" -- $words[1])
    set -l partial (commandline -ct)
    set -g __hotpath_candidates
    command -q $program; and set __hotpath_candidates ($program completion -words -- $words[2..-1] "$partial" 2>/dev/null)
    set -q __hotpath_candidates[1]
end
complete -c hotpath -e
complete -c hotpath -n __hotpath_has_candidates -f -a '$__hotpath_candidates'
