# Completion for bash. Every name comes from moonjar's own help.
_moonjar() {
    # Bash would cut -XX:Max at the colon, so the word is taken from the line.
    local line=${COMP_LINE:0:COMP_POINT} program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} words=
    local word=${line##* }
    if ((COMP_CWORD == 1)); then
        words="--help --version --report $("$program" --help | sed -nE 's/^  moonjar ([a-z]+) .*/\1/p')"
    elif [[ $word == -XX:* ]]; then
        words=$("$program" run -X 2>&1 | sed -nE 's/^  -XX:\[\+\|-\](\w+).*/+\1 -\1/p; s/^  -XX:(\w+=).*/\1/p')
        word=${word#-XX:}
    elif [[ $word == -* && $command != *.lua && $command != */* ]]; then
        words=$("$program" "$command" --help 2>&1 | grep -oE '(^ +|, |\[)--?[a-zA-Z][-a-zA-Z]*' | tr -d ',[')
    elif [[ $command == demo ]]; then
        words=$("$program" demo | grep -oE '^[a-z]+/[-a-z0-9_]+')
    fi
    mapfile -t COMPREPLY < <(
        compgen -W "$words" -- "$word"
        ((COMP_CWORD > 1)) || compgen -f -X '!*.lua' -- "$word"
    )
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _moonjar moonjar
