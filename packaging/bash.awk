# Writes the completion for bash. File names are its fallback.

function cases(name,    n, flags) {
    for (n = 1; n <= options[name]; n++) {
        flags = flags " " flag[name, n]
        if (choices(placeholder[name, n]))
            print "    " name ":" flag[name, n] ":*) words='" choices(placeholder[name, n]) "' ;;"
    }
    print "    " name ":*:-*) words='" substr(flags, 2) "' ;;"
}

END {
    for (i = 1; i <= commands; i++)
        names = names command[i] " "
    print "_airlock() {"
    print "    local word=${COMP_WORDS[COMP_CWORD]} words="
    print "    case ${COMP_WORDS[1]}:${COMP_WORDS[COMP_CWORD - 1]}:$word in"
    for (i = 1; i <= commands; i++)
        cases(command[i])
    print "    esac"
    print "    ((COMP_CWORD > 1)) || words='" names "--help --version'"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
    print "}"
    print "complete -o default -F _airlock airlock"
}
