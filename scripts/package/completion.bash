# shellcheck shell=bash
# Completion for usql-mpi. The options, and what each takes, are read from its help.

_usql_mpi() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help
    help=$("$1" --help 2>/dev/null </dev/null) || return
    # Bash splits --option=value into three words.
    if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi

    local takes='' pattern="^  (--[a-z-]+) ([A-Z=]+) " line
    while IFS= read -r line; do
        [[ $line =~ $pattern && ${BASH_REMATCH[1]} == "$before" ]] && takes=${BASH_REMATCH[2]}
    done <<<"$help"

    case $takes:$word in
    DIR:*) mapfile -t COMPREPLY < <(compgen -d -- "$word") ;;
    FILE:*) mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
    :-*) mapfile -t COMPREPLY < <(compgen -W "$(grep -oE -- '--[a-z-]+' <<<"$help" | sort -u)" -- "$word") ;;
    :*) mapfile -t COMPREPLY < <(compgen -f -- "$word" | grep -iE '\.(usql|sql|txt)$'; compgen -d -- "$word") ;;
    *) COMPREPLY=() ;;
    esac
}

complete -o filenames -F _usql_mpi usql-mpi
