#!/usr/bin/env bash
# Usage: completions.sh bash|zsh|fish TOOL
# Writes a tool's completions from its --help, so that the two cannot drift apart.
set -euo pipefail

shell=$1 tool=${2##*/}
help=$("$2" --help)

# The values that an option can take, where they are few.
choices() {
    local option=$1 argument=$2 text=$3
    if [ "$option" = format ]; then
        sed -E 's/,| or|; also://g' <<<"$text"
    elif [ "$option:$tool" = table:etl2csv ]; then
        sed -n '/^Tables/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p' <<<"$help" | xargs
    elif [ "$option" = table ]; then
        sed -E 's/;.*| \(the default\)|,| or//g' <<<"$text"
    elif [[ $argument == [a-z]*'|'* ]]; then
        echo "${argument//|/ }"
    fi
}

verbs=$(sed -nE '1s/.*\[([a-z]+(\|[a-z]+)+)\].*/\1/p' <<<"$help" | tr '|' ' ')
words='' cases='' lines=''
pattern='^  (-([a-z]),|   ) --([a-z0-9-]+) ([^ ]*) +(.*)'
while IFS= read -r line; do
    [[ $line =~ $pattern ]] || continue
    letter=${BASH_REMATCH[2]} option=${BASH_REMATCH[3]} argument=${BASH_REMATCH[4]} text=${BASH_REMATCH[5]}
    values=$(choices "$option" "$argument" "$text")
    text=${text//[\'\[\]\\:]/}
    case $shell in
    bash)
        words+=" ${letter:+-$letter }--$option"
        [ -z "$values" ] || cases+="    ${letter:+-$letter | }--$option) words='$values' ;;"$'\n'
        ;;
    zsh)
        action=_files
        [ -z "$values" ] || action="($values)"
        for spelling in ${letter:+"-$letter"} "--$option"; do
            lines+="    '*${spelling}[$text]${argument:+:${argument//:/}:$action}' \\"$'\n'
        done
        ;;
    fish) lines+="complete -c $tool ${letter:+-s $letter }-l $option${argument:+ -r}${values:+ -f -a \'$values\'} -d '$text'"$'\n' ;;
    esac
done <<<"$help"

case $shell in
bash)
    cat <<END
_etwpipe_$tool() {
    local current=\${COMP_WORDS[COMP_CWORD]} words=
    [ "\$COMP_CWORD" -ne 1 ] || [ -z "\$current" ] || words='$verbs'
    [[ \$current != -* ]] || words='$words'
    case \${COMP_WORDS[COMP_CWORD - 1]} in
$cases    esac
    mapfile -t COMPREPLY < <(compgen -W "\$words" -- "\$current")
}
complete -o default -F _etwpipe_$tool $tool
END
    ;;
zsh) printf "#compdef %s\n_arguments -s \\\\\n%s    '*:file:{%s_files}'\n" "$tool" "$lines" "${verbs:+compadd $verbs; }" ;;
fish) printf '%s%s\n' "${lines//\\\'/\'}" "${verbs:+complete -c $tool -a \"$verbs\"}" ;;
esac
